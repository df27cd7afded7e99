use posewire::dump::*;

pub fn reach() {
    reach![Header::new, Header::with_budget, Header::write, Entry::write, read, Entries::next];
    reach![Header::packet_format, Header::baselines, Header::manifest_hash];
}
