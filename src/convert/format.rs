//! The registry of converters: what a body is, by its first bytes, its type and its name.

use std::sync::LazyLock;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{EXTRACTOR_VERSION, Source, sniff, text::one_line};
use crate::{
    base::{Code, Error, Result},
    text::is_listed,
    url::{ending, file_name, is_image},
};

/// Offsets into a document are 32 bits wide, and decoding can triple its size.
const MAX_BYTES: usize = 1 << 30;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Html,
    Markdown,
    Text,
    /// Source code, JSON or YAML.
    Code,
    Csv,
    Mhtml,
    Notebook,
    Office,
    OpenApi,
    Pdf,
}

/// How readily a crawl takes a body. Whoever takes one kind takes those before it too.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Page,
    /// Taken with `--documents`.
    Document,
    /// Scripts, styles and data, which are read only if the user names them.
    Code,
}

struct Entry {
    format: Format,
    /// One that ends in a dot stands for all that begin so.
    types: &'static str,
    /// Endings, and whole names that have none.
    names: &'static str,
}

const REGISTRY: [Entry; 9] = [
    Entry {
        format: Format::Html,
        types: "text/html application/xhtml+xml",
        names: "html htm xhtml shtml",
    },
    Entry {
        format: Format::Markdown,
        types: "text/markdown text/x-markdown text/mdx application/markdown",
        names: "md markdown mdx mkd qmd rmd llms.txt llms-full.txt",
    },
    Entry {
        format: Format::Text,
        types: "text/x-rst text/prs.fallenstein.rst text/x-log text/asciidoc",
        names: "txt text rst log adoc asciidoc org readme license licence copying changelog authors notice",
    },
    Entry {
        format: Format::Csv,
        types: "text/csv application/csv text/x-csv text/tab-separated-values",
        names: "csv tsv psv",
    },
    Entry {
        format: Format::Mhtml,
        types: "multipart/related application/x-mimearchive message/rfc822",
        names: "mhtml mht",
    },
    Entry { format: Format::Notebook, types: "application/x-ipynb+json", names: "ipynb" },
    Entry {
        format: Format::Office,
        types: "application/msword application/vnd.ms-word. application/vnd.ms-excel application/vnd.ms-excel. \
            application/vnd.ms-powerpoint application/vnd.ms-powerpoint. application/epub+zip application/rtf \
            text/rtf application/vnd.openxmlformats-officedocument. application/vnd.oasis.opendocument.",
        names: "doc docx docm dotx xls xlsx xlsm xlsb ppt pptx pptm pps ppsx odt ods odp epub rtf",
    },
    Entry {
        format: Format::OpenApi,
        types: "application/vnd.oai.openapi application/vnd.oai.openapi+json application/openapi+json \
            application/openapi+yaml",
        names: "openapi.json openapi.yaml openapi.yml swagger.json swagger.yaml swagger.yml",
    },
    Entry { format: Format::Pdf, types: "application/pdf application/x-pdf", names: "pdf" },
];

/// Each language as a fence names it, with the names and the media subtypes of its files.
const LANGUAGES: [(&str, &str); 46] = [
    ("bash", "sh bash zsh shellscript"),
    ("c", "c h csrc chdr"),
    ("clojure", "clj cljs"),
    ("cmake", "cmake cmakelists.txt"),
    ("cpp", "cpp cc cxx hpp hh"),
    ("csharp", "cs"),
    ("css", "css"),
    ("dart", "dart"),
    ("diff", "diff patch"),
    ("dockerfile", "dockerfile"),
    ("elixir", "ex exs"),
    ("erlang", "erl"),
    ("go", "go"),
    ("graphql", "graphql gql"),
    ("groovy", "groovy gradle"),
    ("haskell", "hs"),
    ("hcl", "tf hcl"),
    ("ini", "ini cfg conf properties"),
    ("java", "java"),
    ("javascript", "js mjs cjs javascript"),
    ("json", "json jsonc jsonl ndjson"),
    ("jsx", "jsx"),
    ("julia", "jl"),
    ("kotlin", "kt kts"),
    ("latex", "tex"),
    ("lua", "lua"),
    ("makefile", "makefile mk"),
    ("ocaml", "ml"),
    ("perl", "pl pm perl"),
    ("php", "php"),
    ("powershell", "ps1"),
    ("protobuf", "proto"),
    ("python", "py pyi python"),
    ("r", "r"),
    ("ruby", "rb ruby"),
    ("rust", "rs"),
    ("scala", "scala"),
    ("scss", "scss"),
    ("sql", "sql"),
    ("swift", "swift"),
    ("toml", "toml"),
    ("tsx", "tsx"),
    ("typescript", "ts mts cts typescript"),
    ("vue", "vue svelte"),
    ("xml", "xml xsd"),
    ("yaml", "yaml yml"),
];

/// Files that sites link to and that no converter reads.
const UNREADABLE: &str = "7z aac apk avi bz2 deb dmg eot exe flac gz iso jar m4a mkv mov mp3 mp4 \
    msi ogg otf rar rpm tar tgz ttf wasm wav webm whl woff woff2 xz zip zst";

/// What a `Content-Type` says.
#[derive(Clone, Copy, PartialEq)]
enum Declared {
    As(Format),
    /// Servers send this for any file of text.
    Plain,
    /// It says only that the server does not know.
    Unknown,
    Missing,
    Unreadable,
}

impl Format {
    /// Rises whenever the same bytes may give other Markdown, so that stored results are not
    /// mistaken for current ones.
    pub fn version(self) -> u32 {
        match self {
            Self::Html | Self::Mhtml => EXTRACTOR_VERSION,
            Self::Markdown | Self::Text | Self::Code => 1,
            Self::Csv => 1,
            Self::Notebook => 1,
            Self::Office => 1,
            Self::OpenApi => 1,
            Self::Pdf => 1,
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Html | Self::Markdown | Self::Text => Kind::Page,
            Self::Code => Kind::Code,
            _ => Kind::Document,
        }
    }

    pub fn is_binary(self) -> bool {
        matches!(self, Self::Pdf | Self::Office)
    }

    /// Fails with `UNSUPPORTED_CONTENT`. An empty body is judged by its type and name.
    pub fn of(source: Source) -> Result<(Self, Kind)> {
        if source.bytes.len() > MAX_BYTES {
            let message = format!("{} is larger than 1 GiB. Try splitting it.", source.subject());
            return Err(Error::new(Code::TooLarge, message));
        }
        let declared = declared(source.content_type);
        let named = source.file_name().and_then(|name| Self::named(&name));
        let claimed = match (declared, named) {
            // Windows registers Excel's type for CSV files.
            (Declared::As(Self::Office), Some(Self::Csv)) => named,
            (Declared::As(Self::Code), Some(Self::Notebook | Self::OpenApi)) => named,
            (Declared::As(format), _) => Some(format),
            // A script's name says nothing of the page that it serves.
            (Declared::Missing, Some(Self::Code)) if sniff::is_html_document(source.bytes) => None,
            _ => named,
        };
        if let Some(format) =
            sniff::signature(source.bytes, claimed, declared != Declared::Unreadable)
        {
            return Ok((format, Kind::Document));
        }
        if declared == Declared::Unreadable {
            return Err(unsupported(
                source,
                &one_line(essence(source.content_type.unwrap_or_default())),
            ));
        }
        if sniff::is_binary(source) && !claimed.is_some_and(Self::is_binary) {
            return Err(unsupported(source, "a binary file"));
        }
        let format = match claimed {
            // Reports are exported as HTML or MHTML under the names of Word and Excel files.
            Some(Self::Office) => sniff::disguised(source).unwrap_or(Self::Office),
            Some(Self::Code | Self::OpenApi) if !source.bytes.is_empty() => {
                sniff::structured(source).unwrap_or(Self::Code)
            }
            Some(format) => format,
            None if declared == Declared::Plain => sniff::structured(source).unwrap_or(Self::Text),
            None => sniff::text(source),
        };
        let kind = match (declared, format) {
            (Declared::Plain, Self::Code) => Kind::Page,
            (Declared::Unknown, Self::Text | Self::Markdown) if named.is_none() => Kind::Code,
            (Declared::As(Self::Text), _) => Kind::Document,
            _ => format.kind(),
        };
        Ok((format, kind))
    }

    /// What a file of this name holds, if that is known.
    pub fn named(name: &str) -> Option<Self> {
        static BY_KEY: LazyLock<HashMap<&str, Format>> = LazyLock::new(|| {
            let code = LANGUAGES.iter().map(|&(_, keys)| (keys, Format::Code));
            let lists = code.chain(REGISTRY.iter().map(|entry| (entry.names, entry.format)));
            lists.flat_map(|(keys, format)| keys.split(' ').map(move |key| (key, format))).collect()
        });
        keys_of(&name.to_ascii_lowercase()).find_map(|key| BY_KEY.get(key).copied())
    }
}

impl Kind {
    /// Whether a body with this `Content-Type` may be of this kind, and so is worth downloading.
    pub fn may_take(self, content_type: Option<&str>) -> bool {
        match declared(content_type) {
            Declared::Unreadable => false,
            Declared::As(Format::Text) => self >= Self::Document,
            // Either may turn out to be an OpenAPI document.
            Declared::As(Format::Code)
                if matches!(declared_language(content_type), Some("json" | "yaml")) =>
            {
                self >= Self::Document
            }
            Declared::As(format) => self >= format.kind(),
            _ => true,
        }
    }

    /// The least that a linked address can be, by its name alone, or `None` if nothing reads it.
    /// Most names say little: a code host serves `main.py` and `data.csv` as HTML.
    pub fn of_link(url: &Url) -> Option<Self> {
        let Some(ending) = ending(url) else { return Some(Self::Page) };
        match Format::named(&file_name(url)) {
            Some(format) if format.is_binary() => Some(Self::Document),
            Some(_) if ending.eq_ignore_ascii_case("css") => Some(Self::Code),
            None if is_listed(UNREADABLE, &ending.to_ascii_lowercase()) || is_image(url) => None,
            _ => Some(Self::Page),
        }
    }
}

/// The language of a body that is `Format::Code`.
pub fn language(source: Source) -> Option<&'static str> {
    let name = source.file_name().unwrap_or_default().to_ascii_lowercase();
    let by_name = keys_of(&name).find_map(language_for);
    declared_language(source.content_type).or(by_name)
}

/// What to look a name up by: the whole of it, unless that is a mere `c` or `log`, then its ending.
fn keys_of(name: &str) -> impl Iterator<Item = &str> {
    const MIN_WHOLE_NAME: usize = 6;
    let whole = Some(name).filter(|name| name.len() >= MIN_WHOLE_NAME);
    whole.into_iter().chain(name.rsplit_once('.').map(|(_, ending)| ending))
}

fn language_for(key: &str) -> Option<&'static str> {
    LANGUAGES.iter().find(|(_, keys)| is_listed(keys, key)).map(|&(language, _)| language)
}

fn essence(content_type: &str) -> &str {
    content_type.split([';', ',']).next().unwrap_or_default().trim()
}

/// Reads `text/x-python` and `application/ld+json` alike.
fn declared_language(content_type: Option<&str>) -> Option<&'static str> {
    let essence = essence(content_type?).to_ascii_lowercase();
    let subtype = essence.strip_prefix("text/").or(essence.strip_prefix("application/"))?;
    language_for(subtype.rsplit(['+', '-']).next()?)
}

fn declared(content_type: Option<&str>) -> Declared {
    let Some(header) = content_type else { return Declared::Missing };
    let essence = essence(header).to_ascii_lowercase();
    let is_it =
        |known: &str| essence == known || known.ends_with('.') && essence.starts_with(known);
    if let Some(entry) = REGISTRY.iter().find(|entry| entry.types.split(' ').any(is_it)) {
        return Declared::As(entry.format);
    }
    match &*essence {
        "text/plain" => Declared::Plain,
        ""
        | "*/*"
        | "application/octet-stream"
        | "binary/octet-stream"
        | "application/download"
        | "application/x-download"
        | "application/force-download" => Declared::Unknown,
        _ if essence.starts_with("text/") || declared_language(content_type).is_some() => {
            Declared::As(Format::Code)
        }
        _ => Declared::Unreadable,
    }
}

fn unsupported(source: Source, what: &str) -> Error {
    let message = format!(
        "{} is {what}, which cyte does not read. It reads pages, text, PDF, office files, \
         notebooks and OpenAPI documents.",
        source.subject()
    );
    Error::new(Code::UnsupportedContent, message)
}
