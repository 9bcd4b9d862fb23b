//! TeX for MathML that comes with none.

use crate::convert::dom::{DomNode, Tag};

pub fn to_tex(math: DomNode) -> String {
    let mut tex = String::new();
    write(math, &mut tex);
    tex
}

/// Each `#n` stands for that child.
fn pattern(name: &str) -> Option<&'static str> {
    Some(match name {
        "mfrac" => "\\frac{#0}{#1}",
        "mroot" => "\\sqrt[#1]{#0}",
        "msup" => "{#0}^{#1}",
        "msub" => "{#0}_{#1}",
        "msubsup" | "munderover" => "{#0}_{#1}^{#2}",
        "mover" => "\\overset{#1}{#0}",
        "munder" => "\\underset{#1}{#0}",
        "semantics" => "#0",
        "annotation" | "annotation-xml" | "mphantom" => "",
        _ => return None,
    })
}

/// What goes before, between and after the children.
fn frame(name: &str) -> [&'static str; 3] {
    match name {
        "msqrt" => ["\\sqrt{", "", "}"],
        "mtext" => ["\\text{", "", "}"],
        "mfenced" => ["(", ",", ")"],
        "mtable" => ["\\begin{matrix}", " \\\\ ", "\\end{matrix}"],
        "mtr" => ["", " & ", ""],
        "mspace" => ["\\,", "", ""],
        _ => ["", "", ""],
    }
}

fn write(node: DomNode, tex: &mut String) {
    if node.tag() == Tag::Text {
        return write_text(node.own_text(), node.parent().map_or("", DomNode::name), tex);
    }
    if let Some(pattern) = pattern(node.name()) {
        let mut parts = pattern.split('#');
        tex.extend(parts.next());
        for part in parts {
            let (index, mut after) = part.split_at(1);
            let child = index.parse().ok().and_then(|index| node.elements().nth(index));
            // A base of one character needs no braces.
            if tex.ends_with('{')
                && pattern.starts_with('{')
                && index == "0"
                && child.is_some_and(|base| base.size() == 1 && base.elements().next().is_none())
            {
                tex.pop();
                after = &after[1..];
            }
            child.into_iter().for_each(|child| write(child, tex));
            tex.push_str(after);
        }
        return;
    }
    let [before, between, after] = frame(node.name());
    tex.push_str(before);
    for (index, child) in
        node.children().filter(|child| child.tag() != Tag::Text || child.size() > 0).enumerate()
    {
        tex.push_str(if index > 0 { between } else { "" });
        write(child, tex);
    }
    tex.push_str(after);
}

fn write_text(text: &str, parent: &str, tex: &mut String) {
    const FUNCTIONS: [&str; 10] =
        ["sin", "cos", "tan", "log", "ln", "exp", "lim", "max", "min", "det"];
    let text = if parent == "mtext" { text } else { text.trim() };
    if FUNCTIONS.contains(&text) && parent != "mtext" {
        return tex.extend(["\\", text, " "]);
    }
    for character in text.chars() {
        match character {
            '{' | '}' | '%' | '#' | '&' | '$' | '_' => tex.extend(['\\', character]),
            '\\' => tex.push_str("\\backslash "),
            '−' => tex.push('-'),
            // Invisible operators, such as function application.
            '\u{2061}'..='\u{2064}' => {}
            _ => tex.push(character),
        }
    }
}
