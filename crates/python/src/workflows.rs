//! The library's workflows, and the command.

use std::ffi::OsString;
use std::path::PathBuf;

use mixcert::{Audit, Columns, Data, Error};
use numpy::PyUntypedArrayMethods;
use pyo3::prelude::*;

use crate::mixture::{Input, Mixture};
use crate::options::Options;
use crate::results::{Certificate, Estimate, Printed, print};
use crate::running::run;
use crate::target::Target;

#[pyfunction]
pub fn approximate(py: Python, target: &Target, options: Options) -> PyResult<Certificate> {
    let (problem, search) = (options.problem(target)?, options.search()?);
    run(py, options.threads()?, || mixcert::approximate(&problem, &search, &|_| {})).map(Certificate)
}

#[pyfunction]
pub fn certify(py: Python, mixture: &Mixture, target: &Target, options: Options) -> PyResult<Certificate> {
    let problem = options.problem(target)?;
    run(py, options.threads()?, || mixcert::certify(&mixture.0, &problem)).map(Certificate)
}

#[pyfunction]
pub fn constants(py: Python, target: &Target, options: Options) -> PyResult<Printed> {
    let (problem, m) = (options.problem(target)?, options.m()?);
    Ok(print(&run(py, options.threads()?, || mixcert::constants(&problem, m))?))
}

#[pyfunction]
pub fn audit(py: Python, target: &Target, options: Options) -> PyResult<Printed> {
    let (problem, m) = (options.problem(target)?, options.m()?);
    let bits = options.count("bits")?.unwrap_or(Audit::DEFAULT_BITS);
    Ok(print(&run(py, options.threads()?, || mixcert::audit(&problem, m, bits, &|_| {}))?))
}

#[pyfunction]
pub fn verify_json(py: Python, json: &str, options: Options) -> PyResult<Printed> {
    Ok(print(&run(py, options.threads()?, || mixcert::verify(json))?))
}

#[pyfunction]
pub fn verify_file(py: Python, path: PathBuf, options: Options) -> PyResult<Printed> {
    Ok(print(&run(py, options.threads()?, || mixcert::verify_file(path))?))
}

#[pyfunction]
pub fn estimate_file(
    py: Python,
    path: PathBuf,
    columns: Vec<String>,
    weights: Option<String>,
    support: Vec<String>,
    options: Options,
) -> PyResult<Estimate> {
    let mut chosen = Columns::default();
    (chosen.values, chosen.weights) = (columns, weights);
    estimate(py, support, &options, || Data::read(path, &chosen))
}

/// The names of a frame's columns of values and of weights, and how many of its rows were dropped.
type Description = (Vec<String>, Option<String>, usize);

#[pyfunction]
pub fn estimate_rows(
    py: Python,
    rows: Input,
    weights: Option<Input>,
    description: Description,
    support: Vec<String>,
    options: Options,
) -> PyResult<Estimate> {
    let weights = weights.as_ref().map(Input::as_slice).transpose()?;
    let (dimension, rows, (columns, name, dropped)) = (rows.shape()[1], rows.as_slice()?, description);
    estimate(py, support, &options, || {
        Data::from_rows(rows, dimension, weights)?.described(columns, name, dropped)
    })
}

fn estimate(
    py: Python,
    support: Vec<String>,
    options: &Options,
    data: impl FnOnce() -> Result<Data, Error> + Send,
) -> PyResult<Estimate> {
    let estimation = options.estimation(support)?;
    run(py, options.threads()?, || {
        let data = data()?;
        Ok(Estimate(mixcert::estimate(&data, &estimation, &|_| {})?, data))
    })
}

#[pyfunction]
pub fn run_command(arguments: Vec<OsString>) -> u8 {
    mixcert_cli::run(arguments)
}
