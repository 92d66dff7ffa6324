//! Tables and sizes as the reports print them.

/// Aligns rows under a header: the first `labels` columns to the left, and figures to the right.
pub fn table(header: &[impl AsRef<str>], labels: usize, rows: &[Vec<String>]) -> String {
    let header: Vec<String> = header.iter().map(|name| name.as_ref().into()).collect();
    let lines = || [&header].into_iter().chain(rows);
    let widths: Vec<usize> = (0..header.len())
        .map(|column| lines().map(|line| line[column].len()).max().unwrap_or(0))
        .collect();
    let aligned = |row: &Vec<String>| {
        let cell = |(column, &width): (usize, &usize)| match column < labels {
            true => format!("{:<width$}  ", row[column]),
            false => format!("{:>width$}  ", row[column]),
        };
        line(String::from_iter(widths.iter().enumerate().map(cell)))
    };
    lines().map(aligned).collect()
}

/// CSV, from rows whose fields have been joined.
pub fn csv(header: &str, rows: impl Iterator<Item = String>) -> String {
    line(header) + &String::from_iter(rows.map(line))
}

/// Ends a line, without the blanks of its empty columns.
pub fn line(text: impl AsRef<str>) -> String {
    format!("{}\n", text.as_ref().trim_end())
}

/// A size in the largest binary unit that divides it.
pub fn size(bytes: usize) -> String {
    let mut units = [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter();
    match units.find(|&(shift, _)| bytes.trailing_zeros() >= shift) {
        Some((shift, unit)) => format!("{} {unit}", bytes >> shift),
        None => format!("{bytes} B"),
    }
}
