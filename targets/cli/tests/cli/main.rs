//! The command and its readers, as users meet them.

mod clips;
mod traces;
