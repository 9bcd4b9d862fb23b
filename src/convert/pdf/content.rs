//! Runs a page's content stream, to learn where each glyph, line and image is drawn.

use std::rc::Rc;

use foldhash::HashMap;

use super::{
    file::{File, FontInfo, ObjectId, Operand, Operation, Scope, XObject, number},
    fonts::Font,
    geometry::{Matrix, Point, Rect},
    paths::Paths,
};

const MAX_FORM_DEPTH: usize = 16;
/// Forms that each draw the next one twice cost time that doubles with their depth.
const MAX_FORM_BYTES: usize = 64 << 20;
/// What drawing a form counts for, over its length.
const FORM_OVERHEAD_BYTES: usize = 256;
const MAX_GLYPHS: usize = 1_000_000;
/// Text rendering modes.
const FILL_AND_STROKE: u8 = 2;
const INVISIBLE: u8 = 3;

pub struct PlacedGlyph {
    pub text: Rc<str>,
    /// Where it starts, on its baseline.
    pub origin: Point,
    pub width: f32,
    pub size: f32,
    /// The direction of writing, in degrees clockwise from left to right.
    pub angle: i16,
    pub font: usize,
    /// Filled and stroked, which makes any font bold.
    pub is_thickened: bool,
    pub is_invisible: bool,
}

/// What a page draws.
#[derive(Default)]
pub struct Drawing {
    pub glyphs: Vec<PlacedGlyph>,
    pub fonts: Vec<Font>,
    pub paths: Paths,
    pub image_area: f32,
    /// Some of its content could not be read.
    pub is_damaged: bool,
}

pub fn draw(file: &File, page: ObjectId) -> Drawing {
    let (content, is_whole) = file.content(page);
    let mut interpreter = Interpreter {
        file,
        drawing: Drawing { is_damaged: !is_whole, ..Drawing::default() },
        state: State::new(file.bounds(page)),
        text: Matrix::IDENTITY,
        line: Matrix::IDENTITY,
        declared_fonts: HashMap::default(),
        font_indexes: HashMap::default(),
        open_forms: Vec::new(),
        form_bytes: 0,
    };
    interpreter.run(&content, Scope::page(page));
    interpreter.drawing
}

/// The graphics state, which `q` saves and `Q` restores.
#[derive(Clone, Copy)]
struct State {
    transform: Matrix,
    clip: Rect,
    /// The fill colour, from 0 for black to 1 for white.
    shade: f32,
    font: Option<usize>,
    size: f32,
    char_spacing: f32,
    word_spacing: f32,
    stretch: f32,
    leading: f32,
    rise: f32,
    rendering_mode: u8,
}

impl State {
    fn new(clip: Rect) -> Self {
        Self {
            transform: Matrix::FLIP,
            clip,
            shade: 0.0,
            font: None,
            size: 0.0,
            char_spacing: 0.0,
            word_spacing: 0.0,
            stretch: 1.0,
            leading: 0.0,
            rise: 0.0,
            rendering_mode: 0,
        }
    }
}

struct Interpreter<'a> {
    file: &'a File,
    drawing: Drawing,
    state: State,
    text: Matrix,
    /// The text matrix at the start of the line.
    line: Matrix,
    declared_fonts: HashMap<Scope, Vec<FontInfo>>,
    font_indexes: HashMap<(Scope, Vec<u8>), usize>,
    open_forms: Vec<ObjectId>,
    form_bytes: usize,
}

impl Interpreter<'_> {
    fn run(&mut self, content: &[u8], scope: Scope) {
        let Some(operations) = self.file.operations(content) else {
            self.drawing.is_damaged = true;
            return;
        };
        let (mut saved, mut numbers) = (Vec::new(), Vec::new());
        for Operation { operator, operands, .. } in &operations {
            numbers.clear();
            numbers.extend(operands.iter().filter_map(number));
            let state = &mut self.state;
            match (operator.as_str(), &numbers[..], &operands[..]) {
                ("q", ..) => saved.push(*state),
                ("Q", ..) => *state = saved.pop().unwrap_or(*state),
                ("cm", &[a, b, c, d, e, f], _) => {
                    state.transform = Matrix([a, b, c, d, e, f]).then(state.transform)
                }
                ("g" | "rg" | "k" | "sc" | "scn", colour, _) => state.shade = shade(colour),
                ("Do", _, [Operand::Name(name)]) => self.draw_xobject(scope, name),
                ("BI", ..) => self.draw_image(),
                ("Tf", &[size], [Operand::Name(name), _]) => self.set_font(scope, name, size),
                ("Tj" | "'" | "\"" | "TJ" | "BT" | "T*" | "Td" | "TD" | "Tm", ..) => {
                    self.write(operator, &numbers, operands)
                }
                ("Tc", &[spacing], _) => state.char_spacing = spacing,
                ("Tw", &[spacing], _) => state.word_spacing = spacing,
                ("Tz", &[percent], _) => state.stretch = percent / 100.0,
                ("TL", &[leading], _) => state.leading = leading,
                ("Ts", &[rise], _) => state.rise = rise,
                ("Tr", &[mode], _) => state.rendering_mode = mode as u8,
                _ => self.drawing.paths.apply(
                    operator,
                    &numbers,
                    state.transform,
                    state.shade,
                    &mut state.clip,
                ),
            }
        }
    }

    fn draw_image(&mut self) {
        let placed = self.state.transform.rect(Rect::around([(0.0, 0.0), (1.0, 1.0)]));
        self.drawing.image_area += placed.intersection(self.state.clip).area();
    }

    fn draw_xobject(&mut self, scope: Scope, name: &[u8]) {
        if self.form_bytes > MAX_FORM_BYTES || self.open_forms.len() == MAX_FORM_DEPTH {
            self.drawing.is_damaged = true;
            return;
        }
        match self.file.xobject(scope, name) {
            Some(XObject::Image) => self.draw_image(),
            Some(XObject::Form { id, matrix, bounds, content: Some(content) }) => {
                self.form_bytes += content.len() + FORM_OVERHEAD_BYTES;
                if self.open_forms.contains(&id) {
                    return;
                }
                let outer = self.state;
                self.state.transform = matrix.then(outer.transform);
                if let Some(bounds) = bounds {
                    self.state.clip = outer.clip.intersection(self.state.transform.rect(bounds));
                }
                self.open_forms.push(id);
                self.run(&content, Scope::form(scope.page, id));
                self.open_forms.pop();
                self.state = outer;
            }
            Some(XObject::Form { content: None, .. }) => self.drawing.is_damaged = true,
            None => {}
        }
    }

    fn set_font(&mut self, scope: Scope, name: &[u8], size: f32) {
        let index = self.font_indexes.entry((scope, name.to_vec())).or_insert_with(|| {
            let declared =
                self.declared_fonts.entry(scope).or_insert_with(|| self.file.fonts(scope));
            let info = declared.iter().find(|font| font.resource == name);
            self.drawing.fonts.push(Font::new(self.file, scope, name, info));
            self.drawing.fonts.len() - 1
        });
        (self.state.font, self.state.size) = (Some(*index), size);
    }

    /// The operators that move the pen, show text, or do both.
    fn write(&mut self, operator: &str, numbers: &[f32], operands: &[Operand]) {
        match (operator, numbers) {
            ("TD", &[_, y]) => self.state.leading = -y,
            ("\"", &[word, character]) => {
                (self.state.word_spacing, self.state.char_spacing) = (word, character)
            }
            _ => {}
        }
        let line = match (operator, numbers) {
            ("BT", _) => Some(Matrix::IDENTITY),
            ("Tm", &[a, b, c, d, e, f]) => Some(Matrix([a, b, c, d, e, f])),
            ("Td" | "TD", &[x, y]) => Some(Matrix::translation(x, y).then(self.line)),
            ("T*" | "'" | "\"", _) => {
                Some(Matrix::translation(0.0, -self.state.leading).then(self.line))
            }
            _ => None,
        };
        if let Some(line) = line {
            (self.line, self.text) = (line, line);
        }
        match operands {
            [Operand::Array(items)] => self.show(items),
            [.., string @ Operand::Str(_)] => self.show(std::slice::from_ref(string)),
            _ => {}
        }
    }

    /// Shows strings, and moves the pen back by the numbers between them.
    fn show(&mut self, items: &[Operand]) {
        /// Wider character spacing than this, in ems, is a way to write gaps between words or cells.
        const MAX_TRACKING: f32 = 0.5;
        const MIN_TRACKED_GLYPHS: usize = 3;
        let state = self.state;
        let Drawing { glyphs, fonts, is_damaged, .. } = &mut self.drawing;
        let Some(index) = state.font.filter(|_| glyphs.len() < MAX_GLYPHS) else {
            *is_damaged = true;
            return;
        };
        let font = &mut fonts[index];
        let forward = if font.is_vertical { (0.0, -1.0) } else { (state.stretch, 0.0) };
        let to_page = self.text.then(state.transform);
        let (start, step, up) =
            (to_page.point((0.0, state.rise)), to_page.vector(forward), to_page.vector((0.0, 1.0)));
        let at = |pen: f32| (start.0 + step.0 * pen, start.1 + step.1 * pen);
        let (unit, size) = (step.0.hypot(step.1), (up.0.hypot(up.1) * state.size).abs());
        let angle = angle_of((step.0 * state.size, step.1 * state.size));
        let (first, mut pen) = (glyphs.len(), 0.0);
        for item in items {
            let Operand::Str(string) = item else {
                let back = number(item).unwrap_or(0.0) / 1000.0 * state.size;
                pen += if font.is_vertical { back } else { -back };
                continue;
            };
            let codes = font.codes(string);
            let is_tracked =
                codes.len() >= MIN_TRACKED_GLYPHS && state.char_spacing < MAX_TRACKING * state.size;
            let tracking =
                if is_tracked { state.char_spacing } else { state.char_spacing.min(0.0) };
            for code in codes.take(MAX_GLYPHS) {
                let glyph = font.glyph(self.file, code);
                let advance = glyph.advance * state.size;
                let width = ((advance + tracking) * unit).abs();

                glyphs.push(PlacedGlyph {
                    text: glyph.text,
                    origin: at(pen),
                    width,
                    size,
                    angle,
                    font: index,
                    is_thickened: state.rendering_mode == FILL_AND_STROKE,
                    is_invisible: state.rendering_mode == INVISIBLE,
                });
                pen += advance
                    + state.char_spacing
                    + if code == b" " { state.word_spacing } else { 0.0 };
            }
        }
        // Text that runs out of sight is kept whole, but not text that is wholly cropped away.
        let is_finite = (at(pen).0 + at(pen).1 + size).is_finite();
        if !is_finite || !Rect::around([start, at(pen)]).grown(size / 2.0).touches(state.clip) {
            glyphs.truncate(first);
        }
        self.text = Matrix::translation(forward.0 * pen, forward.1 * pen).then(self.text);
    }
}

/// A direction in degrees. The slight skew of a scan's text layer counts as none.
fn angle_of((x, y): Point) -> i16 {
    const MAX_SKEW: f32 = 5.0;
    let degrees = y.atan2(x).to_degrees();
    let square = (degrees / 90.0).round() * 90.0;
    ((if (degrees - square).abs() < MAX_SKEW { square } else { degrees.round() }) as i16)
        .rem_euclid(360)
}

fn shade(colour: &[f32]) -> f32 {
    match *colour {
        [grey] => grey,
        [red, green, blue] => 0.3 * red + 0.59 * green + 0.11 * blue,
        [cyan, magenta, yellow, black] => shade(&[1.0 - cyan, 1.0 - magenta, 1.0 - yellow]) - black,
        _ => 0.5,
    }
}
