//! The few facts that are read from a page's JSON-LD.

use serde_json::Value;

use crate::convert::{dom::DomNode, text::one_line};

#[derive(Default)]
pub struct JsonLd {
    pub headline: Option<String>,
    pub description: Option<String>,
    pub author: Option<String>,
    pub published: Option<String>,
    pub site_name: Option<String>,
    /// The text of an article, a recipe or a guide, as plain text or HTML.
    pub body: Option<String>,
    /// A recipe's ingredients and steps, a product's description, and questions with their answers.
    pub item_texts: Vec<String>,
    pub is_discussion: bool,
    pub is_article: bool,
    pub is_recipe: bool,
    pub is_product: bool,
    pub is_list: bool,
}

impl JsonLd {
    /// The scripts that can be read.
    pub fn parse(scripts: &[DomNode]) -> Vec<Value> {
        let parse = |script: &DomNode| {
            // Pages put raw line breaks in strings, which JSON forbids.
            let json = script.raw_text();
            serde_json::from_str(&json)
                .or_else(|_| serde_json::from_str(&json.replace(['\n', '\t'], " ")))
                .ok()
        };
        scripts.iter().filter_map(parse).collect()
    }

    pub fn read(scripts: &[DomNode]) -> Self {
        let documents = Self::parse(scripts);
        let tops = documents.iter().flat_map(each);
        let things: Vec<_> = tops
            .flat_map(|top| {
                [top].into_iter().chain(each(&top["@graph"])).chain(each(&top["mainEntity"]))
            })
            .collect();
        let of_kind = |suffixes: &'static [&str]| {
            things.iter().copied().filter(move |thing| is_a(thing, suffixes))
        };
        let works = || {
            of_kind(&["Article", "Posting", "Recipe", "Review", "Report", "HowTo", "Question"])
                .chain(of_kind(&["Page"]))
        };
        let text = |key: &str| works().find_map(|work| text(&work[key]));
        let has = |suffixes| of_kind(suffixes).next().is_some();
        let mut item_texts = Vec::new();
        for item in of_kind(&["Recipe", "Question", "HowTo"]) {
            collect_texts(item, &mut item_texts);
        }
        let product = of_kind(&["Product", "ProductGroup"]).next();
        item_texts
            .extend(product.and_then(|product| product["description"].as_str()).map(str::to_owned));
        Self {
            item_texts,
            headline: text("headline"),
            description: text("description"),
            author: works()
                .find(|work| !work["author"].is_null())
                .and_then(|work| names(&work["author"], &things)),
            published: text("datePublished").or_else(|| text("dateCreated")),
            site_name: of_kind(&["WebSite"]).find_map(|site| self::text(&site["name"])),
            body: works()
                .find_map(|work| work["articleBody"].as_str())
                .map(str::to_owned)
                .or_else(|| of_kind(&["Recipe", "HowTo"]).find_map(instructions)),
            is_discussion: has(&["DiscussionForumPosting", "QAPage"]),
            is_article: has(&["Article", "BlogPosting", "Recipe"]),
            is_recipe: has(&["Recipe"]),
            is_product: has(&["Product", "ProductGroup"]),
            is_list: has(&["CollectionPage", "ItemList"]),
        }
    }
}

/// JSON-LD allows a list wherever it allows one value.
fn each(value: &Value) -> &[Value] {
    match value {
        Value::Array(values) => values,
        Value::Null => &[],
        _ => std::slice::from_ref(value),
    }
}

fn is_a(thing: &Value, suffixes: &[&str]) -> bool {
    let mut kinds = each(&thing["@type"]).iter().filter_map(Value::as_str);
    kinds.any(|kind| suffixes.iter().any(|suffix| kind.ends_with(suffix)))
}

fn text(value: &Value) -> Option<String> {
    let text = each(value).first()?.as_str()?;
    Some(one_line(&super::without_markup(text))).filter(|text| !text.is_empty())
}

/// The texts of an item and of its parts. The JSON parser limits how deep they nest.
fn collect_texts(item: &Value, texts: &mut Vec<String>) {
    const PARTS: [&str; 7] = [
        "text",
        "recipeIngredient",
        "recipeInstructions",
        "step",
        "itemListElement",
        "acceptedAnswer",
        "suggestedAnswer",
    ];
    texts.extend(item.as_str().map(str::to_owned));
    PARTS.iter().flat_map(|key| each(&item[key])).for_each(|part| collect_texts(part, texts));
}

/// A recipe or a guide as HTML: its description, its ingredients and its steps.
fn instructions(work: &Value) -> Option<String> {
    let list = |tag: &str, keys: &[&str]| {
        let mut texts = Vec::new();
        keys.iter()
            .flat_map(|key| each(&work[key]))
            .for_each(|part| collect_texts(part, &mut texts));
        let items: String = texts.iter().map(|text| format!("<li>{text}</li>")).collect();
        (!items.is_empty()).then(|| format!("<{tag}>{items}</{tag}>"))
    };
    let steps = list("ol", &["recipeInstructions", "step"])?;
    let ingredients = list("ul", &["recipeIngredient"]).unwrap_or_default();
    Some(format!(
        "<div>{}</div>{ingredients}{steps}",
        work["description"].as_str().unwrap_or_default()
    ))
}

/// An author is a name, a person, or a reference to a person elsewhere in the graph.
fn names(authors: &Value, things: &[&Value]) -> Option<String> {
    const MAX_AUTHORS: usize = 20;
    let name = |author: &Value| {
        let referred = || {
            things.iter().find(|thing| !author["@id"].is_null() && thing["@id"] == author["@id"])
        };
        text(author).or_else(|| text(&author["name"])).or_else(|| text(&referred()?["name"]))
    };
    let names: Vec<_> = each(authors).iter().take(MAX_AUTHORS).filter_map(name).collect();
    (!names.is_empty()).then(|| names.join(", "))
}
