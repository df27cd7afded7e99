//! The command and its readers, as users meet them.

mod animations;
mod characters;
mod clips;
mod game;
mod inspect;
mod manners;
mod recorded;
mod replay;
mod rough;
mod sandbox;
mod stored;
mod traces;
