//! The GPU's suite: its cases, their selection and their reports.

mod cases;
mod reports;
mod selection;
