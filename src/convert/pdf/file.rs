//! All that cyte asks of `unpdf`: objects, decryption, stream filters and font encodings.

pub use unpdf::parser::{
    backend::{
        ContentOp as Operation, PdfValue as Operand, ResourceScope as Scope,
        get_number_from_value as number,
    },
    bidi::{contains_rtl, reorder_bidi},
};
use unpdf::parser::{
    backend::{PageBox, PaintedXObject, PdfBackend, RawBackend},
    raw::{PdfDict, PdfObject, RawDocument},
};

use super::geometry::{Matrix, Rect};

pub type ObjectId = (u32, u16);

pub enum OpenError {
    NeedsPassword,
    Damaged(String),
}

impl From<unpdf::Error> for OpenError {
    fn from(error: unpdf::Error) -> Self {
        match error {
            unpdf::Error::Encrypted | unpdf::Error::InvalidPassword => Self::NeedsPassword,
            other => Self::Damaged(other.to_string()),
        }
    }
}

/// A file's objects, for what is not drawn on its pages.
pub struct Objects(RawDocument);

impl Objects {
    pub fn open(bytes: &[u8]) -> Result<Self, OpenError> {
        Ok(Self(RawDocument::load(bytes)?))
    }

    /// An entry of the trailer, such as `Root` or `Info`.
    pub fn get(&self, key: &str) -> Option<Object<'_>> {
        Some(Object { file: &self.0, raw: self.0.trailer().get(key.as_bytes())? })
    }

    pub fn pages(&self) -> Vec<ObjectId> {
        self.0.pages().into_values().collect()
    }
}

/// An object or a reference to one.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    file: &'a RawDocument,
    raw: &'a PdfObject,
}

impl<'a> Object<'a> {
    pub fn id(self) -> Option<ObjectId> {
        self.raw.as_reference()
    }

    fn value(self) -> &'a PdfObject {
        self.file.resolve(self.raw)
    }

    pub fn get(self, key: &str) -> Option<Self> {
        Some(Self { raw: self.value().as_dict()?.get(key.as_bytes())?, ..self })
    }

    pub fn entries(self) -> impl Iterator<Item = (&'a [u8], Self)> {
        let entries = self.value().as_dict().into_iter().flat_map(PdfDict::iter);
        entries.map(move |(key, raw)| (key.as_slice(), Self { raw, ..self }))
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        self.value().as_array().unwrap_or_default().iter().map(move |raw| Self { raw, ..self })
    }

    pub fn number(self) -> Option<f32> {
        self.value().as_f32()
    }

    /// The bytes of a string or a name.
    pub fn bytes(self) -> Option<&'a [u8]> {
        self.value().as_str_bytes().or(self.value().as_name())
    }

    /// A text string: Unicode after a byte order mark, and otherwise PDFDocEncoding.
    pub fn text(self) -> Option<String> {
        /// PDFDocEncoding from 0x80 to 0xA0, where it departs from Latin-1.
        const HIGH: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";
        let bytes = self.bytes()?;
        if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(bytes) {
            return Some(encoding.decode(bytes).0.into_owned());
        }
        let decode = |&byte: &u8| {
            let special = byte.checked_sub(0x80).and_then(|index| HIGH.chars().nth(index.into()));
            special.unwrap_or(byte.into())
        };
        Some(
            str::from_utf8(bytes)
                .map_or_else(|_| bytes.iter().map(decode).collect(), str::to_owned),
        )
    }
}

/// What a font declares about itself.
pub struct FontInfo {
    /// Its name among the page's resources.
    pub resource: Vec<u8>,
    pub name: String,
    pub is_bold: bool,
    pub is_italic: bool,
    pub is_fixed_pitch: bool,
}

/// What some character codes stand for.
pub struct Decoded {
    /// Empty if the font does not say.
    pub text: String,
    /// How far they move the pen, in ems.
    pub advance: Option<f32>,
}

pub enum XObject {
    Image,
    Form { id: ObjectId, matrix: Matrix, bounds: Option<Rect>, content: Option<Vec<u8>> },
}

/// A file's pages.
pub struct File(RawBackend);

impl File {
    pub fn open(bytes: &[u8]) -> Result<Self, OpenError> {
        Ok(Self(RawBackend::load_bytes(bytes)?))
    }

    /// Whether the page tree leads to pages that are not there.
    pub fn lacks_pages(&self) -> bool {
        self.0.integrity().unresolved_page_nodes > 0
    }

    pub fn bounds(&self, page: ObjectId) -> Rect {
        Matrix::FLIP.rect(rect_of(self.0.crop_box(page)))
    }

    /// A page's content stream, and whether all of it could be decoded.
    pub fn content(&self, page: ObjectId) -> (Vec<u8>, bool) {
        let content = self.0.page_content_with_losses(page);
        content.map(|content| (content.data, content.undecodable_streams == 0)).unwrap_or_default()
    }

    pub fn operations(&self, content: &[u8]) -> Option<Vec<Operation>> {
        self.0.decode_content(content).ok()
    }

    pub fn xobject(&self, scope: Scope, name: &[u8]) -> Option<XObject> {
        match self.0.xobject(scope, name)? {
            PaintedXObject::Image => Some(XObject::Image),
            PaintedXObject::Form(form) => Some(XObject::Form {
                id: form.id,
                matrix: Matrix(form.matrix),
                bounds: form.bbox.map(rect_of),
                content: form.content,
            }),
            PaintedXObject::Other => None,
        }
    }

    /// The areas of a page that link to an address.
    pub fn links(&self, page: ObjectId) -> Vec<(Rect, std::sync::Arc<str>)> {
        let links = self.0.link_annotations(page).annotations;
        let areas = links.iter().flat_map(|link| link.areas.iter().map(move |area| (area, link)));
        areas
            .map(|(area, link)| (Matrix::FLIP.rect(Rect::around(area.points)), link.target.clone()))
            .collect()
    }

    pub fn fonts(&self, scope: Scope) -> Vec<FontInfo> {
        let fonts = self.0.page_fonts(scope).unwrap_or_default().into_iter();
        fonts
            .map(|font| FontInfo {
                resource: font.name,
                name: font.base_font,
                is_bold: font.bold,
                is_italic: font.italic,
                is_fixed_pitch: font.fixed_pitch,
            })
            .collect()
    }

    pub fn is_vertical(&self, scope: Scope, font: &[u8]) -> bool {
        self.0.is_vertical_font(scope, font)
    }

    /// The bytes in each of a font's character codes, if that is known and always the same.
    pub fn code_length(&self, scope: Scope, font: &[u8]) -> Option<usize> {
        let codes_in = |pair: &[u8; 2]| Some(self.0.glyph_advances(scope, font, pair)?.len());
        match (codes_in(b"AA")?, codes_in(b"\xe0\xa1")?) {
            (2, 2) => Some(1),
            (1, 1) => Some(2),
            _ => None,
        }
    }

    pub fn decode(&self, scope: Scope, font: &[u8], codes: &[u8]) -> Decoded {
        let advance = self.0.glyph_advances(scope, font, codes).map(|glyphs| {
            let each =
                glyphs.iter().map(|glyph| glyph.vertical.map_or(glyph.width, |down| -down.advance));
            each.sum::<f32>() / 1000.0
        });
        Decoded { text: self.0.decode_text(scope, font, codes).text, advance }
    }

    /// The name and value of each form field that is filled in.
    pub fn fields(&self) -> Vec<(String, String)> {
        let fields = self.0.acroform_fields().into_iter();
        let filled = fields.filter_map(|field| {
            let value = match field.value? {
                unpdf::model::FieldValue::Text(text) | unpdf::model::FieldValue::Choice(text) => {
                    text
                }
                unpdf::model::FieldValue::Choices(choices) => choices.join(", "),
                unpdf::model::FieldValue::Boolean(is_on) => {
                    if is_on { "Yes" } else { "" }.to_owned()
                }
            };
            Some((field.name, value))
        });
        filled.filter(|(_, value)| !value.trim().is_empty()).collect()
    }
}

fn rect_of(bounds: PageBox) -> Rect {
    Rect::around([(bounds.llx, bounds.lly), (bounds.urx, bounds.ury)])
}
