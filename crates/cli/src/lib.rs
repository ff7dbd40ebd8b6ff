//! The mixcert command, as a function that any program can host.

mod arguments;
mod estimate;
mod progress;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;

use clap::Parser;
use mixcert::{Certificate, Error, Mixture, Outcome, OutputFile, Report};

use arguments::{Arguments, CertificateArguments, Command};

const BAD_INPUT: u8 = 2;

/// Runs a command line, whose first item is the program's name, and returns the exit status.
///
/// It never ends the process, not even for `--help` or a usage error.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(message) => {
            let _ = message.print();
            return if message.use_stderr() { BAD_INPUT } else { 0 };
        }
    };
    let outcome = match arguments.threads {
        Some(threads) => mixcert::with_threads(threads, || execute(&arguments)),
        None => execute(&arguments),
    };
    match outcome {
        Ok(Outcome::Done) => 0,
        Ok(Outcome::Failed) => 1,
        Ok(Outcome::Undecided) => 3,
        Err(error) => {
            // The status still tells of the error when standard error is closed.
            let _ = writeln!(io::stderr(), "error: {error}");
            BAD_INPUT
        }
    }
}

fn execute(arguments: &Arguments) -> Result<Outcome, Error> {
    let json = arguments.json;
    match &arguments.command {
        Command::Approximate { problem, certificate, search } => {
            deliver(certificate, json, &[problem.target_text().as_ref()], || {
                let problem = problem.to_problem(certificate.tolerance)?;
                progress::shown(|progress| mixcert::approximate(&problem, &search.to_search(), progress))
            })
        }
        Command::Certify { mixture, problem, certificate } => {
            deliver(certificate, json, &[mixture, problem.target_text().as_ref()], || {
                let problem = problem.to_problem(certificate.tolerance)?;
                mixcert::certify(&Mixture::read(mixture, problem.kernel.as_ref())?, &problem)
            })
        }
        Command::Constants { problem, m } => show(&mixcert::constants(&problem.to_problem(None)?, *m)?, json),
        Command::Audit { problem, m, bits } => {
            let problem = problem.to_problem(None)?;
            show(&progress::shown(|progress| mixcert::audit(&problem, *m, *bits, progress))?, json)
        }
        Command::Estimate(arguments) => {
            let output = arguments
                .output
                .as_ref()
                .map(|path| OutputFile::new(path)?.sparing(&[&arguments.data]))
                .transpose()?;
            let estimate = arguments.run()?;
            let saved = output.map(|file| estimate.save(&file)).transpose();
            saved.and(show(&estimate, json))
        }
        Command::Verify { certificate } => show(&mixcert::verify_file(certificate)?, json),
    }
}

/// Checks the output file before the work, and prints the result even if the file then fails.
fn deliver(
    arguments: &CertificateArguments,
    json: bool,
    inputs: &[&Path],
    work: impl FnOnce() -> Result<Certificate, Error>,
) -> Result<Outcome, Error> {
    let output = arguments.output.as_ref().map(|path| OutputFile::new(path)?.sparing(inputs)).transpose()?;
    let certificate = work()?;
    let saved = output.map(|file| certificate.save(&file)).transpose();
    match arguments.emit {
        Some(language) => print(&certificate.emit(language))?,
        None => _ = show(&certificate, json)?,
    }
    saved.map(|_| certificate.outcome())
}

fn show(report: &impl Report, json: bool) -> Result<Outcome, Error> {
    print(&if json { report.to_json() } else { report.to_string() })?;
    Ok(report.outcome())
}

/// A reader such as `head` may leave early, which is no fault.
fn print(text: &str) -> Result<(), Error> {
    let mut stdout = io::stdout();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(source) if source.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::File { action: "write", path: "the standard output".into(), source })
        }
        _ => Ok(()),
    }
}
