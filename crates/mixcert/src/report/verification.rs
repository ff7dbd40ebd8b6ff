//! The report of `verify`.

use std::fmt;

use super::Table;
use crate::{Finding, Verification};

impl fmt::Display for Verification {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |finding| self.checks.iter().filter(|check| check.finding == finding).count();
        let total = self.checks.len();
        match self.finding {
            Finding::Proved => writeln!(formatter, "The certificate holds: all {total} claims are proved."),
            Finding::Undecided => {
                writeln!(
                    formatter,
                    "The certificate is undecided: {} of {total} claims could not be proved or refuted.",
                    count(self.finding)
                )
            }
            Finding::Refuted => writeln!(
                formatter,
                "The certificate fails: {} of {total} claims refuted.",
                count(self.finding)
            ),
        }?;
        let mut table = Table::default();
        table.row(["claim", "finding", "stated", "found"]);
        for check in
            self.checks.iter().filter(|check| check.finding != Finding::Proved || check.claim == "error")
        {
            let finding = match check.finding {
                Finding::Proved => "proved",
                Finding::Undecided => "undecided",
                Finding::Refuted => "refuted",
            };
            table.row([&check.claim, finding, &check.stated, &check.found]);
        }
        write!(formatter, "\n{table}")
    }
}
