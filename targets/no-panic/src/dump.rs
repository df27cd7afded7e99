use posewire::dump::*;

pub fn reach() {
    reach![Header::new, Header::with_budget, Header::write, Entry::write, read, Entries::next];
}
