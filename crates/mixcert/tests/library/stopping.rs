//! A request to stop ends every kind of call.

use std::sync::atomic::{AtomicUsize, Ordering};

use mixcert::{Error, Method, Search, Stop, approximate, audit, certify, constants};

use crate::{LOG_CHI_SQUARED, omori, problem};

#[test]
fn a_greedy_takes_no_step_after_the_request() {
    let (stop, last_step) = (Stop::default(), AtomicUsize::new(0));
    let mut search = Search::default();
    (search.method, search.components) = (Method::Greedy, Some(10_000));
    let result = stop.run(Some(2), || {
        approximate(&problem("dnorm(x)", "2"), &search, &|progress| {
            last_step.store(progress.done, Ordering::Relaxed);
            if progress.done == 7 {
                stop.request();
            }
        })
    });
    assert!(matches!(result, Err(Error::Stopped)));
    assert_eq!(last_step.into_inner(), 7);
}

#[test]
fn every_workflow_obeys_a_request_and_ignores_that_of_another() {
    let (stopped, problem) = (Stop::default(), problem(LOG_CHI_SQUARED, "2"));
    stopped.request();
    assert!(matches!(stopped.run(None, || certify(&omori(), &problem)), Err(Error::Stopped)));
    assert!(matches!(stopped.run(None, || constants(&problem, 8)), Err(Error::Stopped)));
    assert!(matches!(stopped.run(None, || audit(&problem, 8, 64, &|_| {})), Err(Error::Stopped)));
    let undisturbed = Stop::default().run(None, || certify(&omori(), &problem)).unwrap();
    assert_eq!(undisturbed, certify(&omori(), &problem).unwrap());
}
