//! The header against the earlier ones, whose programs must still compile and run.

const TODAY: &str = include_str!("../../include/cullet.h");
const RELEASED: &str = include_str!("../client/released/cullet.h");

/// The macros, types and functions of a header, without comments or line breaks. Of a header with
/// `#if RELEASE >= 2`, those of `release`.
fn declarations(header: &str, release: u32) -> Vec<String> {
    let (mut all, mut words, mut depth, mut is_skipped) = (Vec::new(), Vec::new(), 0, false);
    let body = &header[header.find("#define CULLET_FIELD").unwrap()..];
    for line in body.lines().map(str::trim) {
        if line.starts_with("#if") || line.starts_with("#endif") {
            is_skipped = line.ends_with("__cplusplus") && !line.starts_with("#endif")
                || line == "#if RELEASE >= 2" && release < 2;
        } else if !(is_skipped || line.starts_with("//") || line.contains("ABI_VERSION")) {
            words.extend(line.split_whitespace());
            depth += line.matches('{').count() as i32 - line.matches('}').count() as i32;
            if depth == 0 && (line.ends_with(';') || line.starts_with('#')) {
                all.push(std::mem::take(&mut words).join(" "));
            }
        }
    }
    all
}

/// The `earlier` declarations that `header` has lost or changed. Only a struct that begins with its
/// size may have gained members, and only at its end.
fn broken(earlier: &[String], header: &str) -> Vec<String> {
    let today = declarations(header, u32::MAX);
    let is_kept = |old: &&String| match old.split_once(" }") {
        Some((members, name)) if members.contains("{ size_t size;") => {
            today.iter().any(|new| new.starts_with(members) && new.ends_with(name))
        }
        _ => today.contains(old),
    };
    earlier.iter().filter(|old| !is_kept(old)).cloned().collect()
}

#[test]
fn every_earlier_declaration_stands() {
    for (release, functions) in [(1, 28), (2, 32)] {
        let earlier = declarations(RELEASED, release);
        let is_function = |it: &&String| it.contains("cullet_") && it.ends_with(");");
        assert_eq!(earlier.iter().filter(is_function).count(), functions);
        assert_eq!(broken(&earlier, TODAY), [""; 0]);
    }
}

#[test]
fn a_change_that_would_break_a_program_is_noticed() {
    let earlier = declarations(RELEASED, 2);
    for (from, to) in [
        ("} CulletHit;", "uint32_t more;\n} CulletHit;"),
        ("fields[3]", "fields[4]"),
        ("float half_angle;", "float more;\nfloat half_angle;"),
        ("CULLET_SORTED 2", "CULLET_SORTED 3"),
        ("cullet_scene_count(", "cullet_scene_len("),
        ("size_t most,", "uint32_t most,"),
    ] {
        assert_eq!(broken(&earlier, &TODAY.replace(from, to)).len(), 1, "{to}");
    }
}
