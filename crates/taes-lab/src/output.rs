//! Tables and sizes as the reports print them.

/// Aligns rows under a header: the first `labels` columns to the left, and figures to the right.
pub fn table(header: &[impl AsRef<str>], labels: usize, rows: &[Vec<String>]) -> String {
    let header: Vec<String> = header.iter().map(|name| name.as_ref().into()).collect();
    let lines = || [&header].into_iter().chain(rows);
    let widths: Vec<usize> = (0..header.len())
        .map(|column| lines().map(|line| line[column].len()).max().unwrap_or(0))
        .collect();
    let align = |(column, (cell, &width)): (usize, (&String, &usize))| {
        if column < labels {
            format!("{cell:<width$}  ")
        } else {
            format!("{cell:>width$}  ")
        }
    };
    lines()
        .map(|line| {
            line.iter()
                .zip(&widths)
                .enumerate()
                .map(align)
                .collect::<String>()
        })
        .map(|line| format!("{}\n", line.trim_end()))
        .collect()
}

/// A size in the largest binary unit that divides it.
pub fn size(bytes: usize) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units
        .into_iter()
        .find(|&(shift, _)| bytes.trailing_zeros() >= shift)
    {
        Some((shift, unit)) => format!("{} {unit}", bytes >> shift),
        None => format!("{bytes} B"),
    }
}

pub fn direction(direction: taes::Direction) -> &'static str {
    match direction {
        taes::Direction::Encrypt => "encrypt",
        taes::Direction::Decrypt => "decrypt",
    }
}
