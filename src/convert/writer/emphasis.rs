//! Emphasis that is sure to parse.
//!
//! Whether `*` opens or closes depends on the characters at both its sides, and one of them is not
//! known when it is written. So each run of text is checked when it ends, and what would not parse
//! becomes HTML, as in `<strong>注意：</strong>正在`.

#[derive(Clone, Copy, PartialEq)]
pub enum Emphasis {
    Italic,
    Bold,
    Struck,
}

impl Emphasis {
    fn delimiter(self) -> &'static str {
        match self {
            Self::Italic => "*",
            Self::Bold => "**",
            Self::Struck => "~~",
        }
    }

    fn element(self) -> &'static str {
        match self {
            Self::Italic => "em",
            Self::Bold => "strong",
            Self::Struck => "del",
        }
    }
}

#[derive(Clone, Copy)]
struct Delimiter {
    kind: Emphasis,
    at: usize,
    opens: bool,
}

impl Delimiter {
    fn end(&self) -> usize {
        self.at + self.kind.delimiter().len()
    }
}

/// The delimiters written in the current run of text.
#[derive(Default)]
pub struct EmphasisSpans {
    written: Vec<Delimiter>,
    open: Vec<Emphasis>,
}

impl EmphasisSpans {
    pub fn open(&mut self, kind: Emphasis, text: &mut String) {
        self.open.push(kind);
        match self.written.last() {
            // Two spans that touch become one.
            Some(last) if !last.opens && last.kind == kind && last.end() == text.len() => {
                text.truncate(last.at);
                self.written.pop();
            }
            _ => self.write(kind, true, text),
        }
    }

    pub fn close(&mut self, text: &mut String) {
        if let Some(kind) = self.open.pop() {
            self.write(kind, false, text);
        }
    }

    fn write(&mut self, kind: Emphasis, opens: bool, text: &mut String) {
        self.written.push(Delimiter { kind, at: text.len(), opens });
        text.push_str(kind.delimiter());
    }

    /// Rewrites as HTML each group of nested or touching spans that would not parse.
    pub fn finish_run(&mut self, text: &mut String) {
        let Some(start) = self.written.first().map(|first| first.at) else { return };
        let mut depth = 0;
        let groups = self.written.chunk_by(|a, b| {
            depth += if a.opens { 1 } else { -1 };
            depth > 0 || a.end() == b.at
        });
        let unparsable: Vec<_> = groups.filter(|group| !parses(group, text)).flatten().collect();
        if !unparsable.is_empty() {
            let run = text.split_off(start);
            let mut copied = 0;
            for delimiter in unparsable {
                let bracket = if delimiter.opens { "<" } else { "</" };
                text.extend([
                    &run[copied..delimiter.at - start],
                    bracket,
                    delimiter.kind.element(),
                    ">",
                ]);
                copied = delimiter.end() - start;
            }
            text.push_str(&run[copied..]);
        }
        self.written.clear();
    }
}

fn parses(group: &[Delimiter], text: &str) -> bool {
    let is_one_run = |a: &Delimiter, b: &Delimiter| {
        a.end() == b.at && (a.kind == Emphasis::Struck) == (b.kind == Emphasis::Struck)
    };
    group.chunk_by(is_one_run).all(|run| {
        let (first, last) = (run[0], run[run.len() - 1]);
        let before = Side::of(text[..first.at].chars().next_back());
        let after = Side::of(text[last.end()..].chars().next());
        let (outside, inside) = if first.opens { (before, after) } else { (after, before) };
        let flanks_one_way =
            matches!((outside, inside), (Side::Space, _) | (Side::Punctuation, Side::Word));
        // A run that could also face the other way is safe only when no other span is about.
        let flanks = inside == Side::Word || outside == Side::Punctuation;
        run.iter().all(|delimiter| delimiter.opens == first.opens)
            && (flanks_one_way || (flanks && group.len() == 2))
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Space,
    Punctuation,
    Word,
    /// A symbol, which versions of CommonMark class differently.
    Unsure,
}

impl Side {
    fn of(character: Option<char>) -> Self {
        match character {
            None | Some(' ' | '\n') => Self::Space,
            Some(
                '‐'..='‧'
                | '、'
                | '。'
                | '〈'..='】'
                | '！'
                | '（'
                | '）'
                | '，'
                | '：'
                | '；'
                | '？'
                | '«'
                | '»',
            ) => Self::Punctuation,
            Some(character) if character.is_ascii_punctuation() => Self::Punctuation,
            // Letters in circles and squares are alphabetic, but symbols too.
            Some('Ⓐ'..='ⓩ' | '🄰'..='🆉') => Self::Unsure,
            Some(character) if character.is_alphanumeric() => Self::Word,
            Some(_) => Self::Unsure,
        }
    }
}
