//! The C interface, from the preprocessed header. It reads what cbindgen writes, not all of C.

/// A struct is one line, since a member that is added changes its size.
pub fn list(header: &str) -> Vec<String> {
    let (directives, code): (Vec<_>, Vec<_>) = header.lines().partition(|it| it.starts_with('#'));
    let mut lines: Vec<String> = directives.into_iter().filter_map(constant).collect();
    let code = code.iter().flat_map(|line| line.split_whitespace()).collect::<Vec<_>>().join(" ");
    for declaration in split_outside_brackets(&code, ';') {
        match (declaration.split_once('{'), declaration.split_once('(')) {
            (Some((name, body)), _) if name.starts_with("enum ") => {
                let members = split_outside_brackets(body.trim_end_matches('}'), ',');
                lines.extend(members.map(|member| format!("{name}{{ {member} }}")));
            }
            (None, Some((name, rest))) if !name.starts_with("typedef ") => {
                let parameters = split_outside_brackets(&rest[..rest.len() - 1], ',');
                let types: Vec<_> = parameters.map(without_name).collect();
                lines.push(format!("{name}({})", types.join(", ")));
            }
            _ => lines.push(declaration.into()),
        }
    }
    lines.sort();
    lines
}

fn constant(directive: &str) -> Option<String> {
    match directive.strip_prefix("#define POSEWIRE_")?.split(' ').next()? {
        "H" => None,
        // It rises with every addition.
        "ABI_VERSION" => Some("#define POSEWIRE_ABI_VERSION".into()),
        _ => Some(directive.trim().into()),
    }
}

fn split_outside_brackets(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_cut = move |c| {
        depth += i32::from("({".contains(c)) - i32::from(")}".contains(c));
        depth == 0 && c == separator
    };
    text.split(is_cut).map(str::trim).filter(|part| !part.is_empty())
}

/// An array or a function pointer keeps its name, which is not at its end.
fn without_name(parameter: &str) -> &str {
    match parameter.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').trim_end() {
        "" => parameter,
        kind => kind,
    }
}
