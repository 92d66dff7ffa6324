//! A URL's query turns each `+` into a space. To pass over such a space would shift all that follows it.

/// Whether any space in a text without a `+` could have been one. `text` is its start, or the `whole` of it.
pub fn may_be_plus_signs(text: &[u8], whole: bool) -> bool {
    let is_padded = text.contains(&b'=');
    let symbols = text
        .iter()
        .filter(|byte| !byte.is_ascii_whitespace())
        .count();
    // If the groups of four come out even, few symbols cannot have been lost: under four, or without padding just one.
    let explained = match (whole && symbols % 4 == 0, is_padded) {
        (true, true) => 3,
        (true, false) => 1,
        (false, _) => 0,
    };
    let text = text.split(|&byte| byte == b'=').next().unwrap_or(text);
    unexplained_spaces(text, whole && !is_padded && symbols % 4 != 0) > explained
}

/// The spaces that neither an indent nor even columns account for.
fn unexplained_spaces(text: &[u8], end_counts: bool) -> usize {
    let is_gap = |run: &&[u8]| run[0].is_ascii_whitespace();
    let runs = |text| {
        <[u8]>::chunk_by(text, |a, b| {
            a.is_ascii_whitespace() == b.is_ascii_whitespace()
        })
    };
    let body = text.trim_ascii();
    let (gaps, groups): (Vec<_>, Vec<_>) = runs(body).partition(is_gap);
    let (lead, tail) = (
        &text[..text.len() - text.trim_ascii_start().len()],
        &text[text.trim_ascii_end().len()..],
    );

    // Only a space that touches a symbol counts, and three in a row are no chance.
    let at_start = |gap: &[u8]| gap.iter().take_while(|&&byte| byte == b' ').count();
    let at_end = |gap: &[u8]| gap.iter().rev().take_while(|&&byte| byte == b' ').count();
    let few = |count: usize| if count < 3 { count } else { 0 };
    let indent = at_end(lead);
    let is_indented = !gaps.is_empty()
        && gaps
            .iter()
            .all(|gap| gap.contains(&b'\n') && at_end(gap) == indent);
    let within = |gap: &&[u8]| match at_start(gap) {
        all if all == gap.len() => all,
        before => few(before) + if is_indented { 0 } else { few(at_end(gap)) },
    };
    let inner = if is_in_columns(&groups, &gaps) {
        0
    } else {
        gaps.iter().map(within).sum()
    };
    inner
        + if is_indented { 0 } else { few(indent) }
        + if end_counts { few(at_start(tail)) } else { 0 }
}

/// Whether all groups but the last are equally long, and equally parted, too often for chance.
fn is_in_columns(groups: &[&[u8]], gaps: &[&[u8]]) -> bool {
    let Some((last, full @ [first, ..])) = groups.split_last() else {
        return false;
    };
    let width = first.len();
    full.len() >= if matches!(width, 64 | 76) { 2 } else { 4 }
        && full.iter().all(|group| group.len() == width)
        && last.len() <= width
        && gaps.iter().all(|gap| *gap == gaps[0])
}
