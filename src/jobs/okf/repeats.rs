//! Bundled pages whose addresses now give another page. One such is a copy. Many at once are an
//! outage, with a maintenance or login page in their place.

use foldhash::{HashMap, HashSet};
use percent_encoding::percent_decode_str;
use url::Url;

use super::{gather::Gathered, links::likeness, manifest::Entry, workspace::Workspace};
use crate::{
    base::{Code, Error, Result},
    crawl::Footprint,
};

/// So many pages that turn into one are an outage of part of the site.
const MANY: usize = 3;

/// Marks the copies as gone, and takes what an outage gave out of the pages, so that their concepts
/// are kept. An outage of most of the bundle is an error.
pub fn sort_out(workspace: &Workspace, gathered: &mut Gathered) -> Result<()> {
    let answers = answers(workspace, gathered)?;
    check_start(workspace, gathered, &answers)?;
    let mut groups: HashMap<_, Vec<&Url>> = HashMap::default();
    for (entry, answer) in answers.iter().filter(|(entry, now)| entry.hash != now.content_hash) {
        groups.entry(destination(entry, answer)).or_default().push(&entry.url);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort();

    let mut held = HashSet::default();
    for group in groups.into_iter().filter(|group| group.len() > 1) {
        let (count, all, example) = (group.len(), workspace.entries().len(), group[0]);
        let cause = format!(
            "{count} of the bundle's {all} pages, such as {example}, now give one and the same page, \
             as in an outage or behind a login."
        );
        if count * 2 > all {
            return Err(outage(&cause));
        }
        if count >= MANY {
            let advice =
                "Their concepts are kept. If the pages are truly gone, delete their files.";
            gathered.summary.notes.push(format!("{cause} {advice}"));
            held.extend(group.into_iter().map(Url::as_str));
        }
    }
    gathered.pages.retain(|page| {
        let is_led_to = page.source.as_deref().is_some_and(|source| held.contains(source));
        !(held.contains(page.url.as_str()) || is_led_to && workspace.entry(&page.url).is_none())
    });

    let contents: HashSet<_> = gathered.pages.iter().map(|page| &page.hash).collect();
    let reached: HashSet<_> = gathered.pages.iter().map(|page| &page.url).collect();
    for (Entry { url, .. }, answer) in &answers {
        // A redirect that is not for good says nothing of the page.
        let is_copy = answer.url == *url && contents.contains(&answer.content_hash);
        if is_copy && !reached.contains(url) && !held.contains(url.as_str()) {
            gathered.gone.insert(url.clone());
            gathered.doubles.push(url.to_string());
        }
    }
    Ok(())
}

/// A crawl that a limit has cut short does not ask for the bundle's other pages, so then a start
/// that is diverted, and leads to none of them, is the only sign of an outage.
fn check_start(
    workspace: &Workspace,
    gathered: &Gathered,
    answers: &[(&Entry, Box<Footprint>)],
) -> Result<()> {
    let [(entry, answer)] = answers else { return Ok(()) };
    let is_diverted = answer.url != entry.url && gathered.site.as_ref() == Some(&answer.url);
    if !is_diverted || workspace.entries().len() == 1 {
        return Ok(());
    }
    let known: HashSet<_> =
        workspace.entries().iter().map(|entry| likeness(entry.url.clone())).collect();
    if gathered.pages.iter().any(|page| known.contains(&likeness(page.url.clone()))) {
        return Ok(());
    }
    let cause = format!(
        "{} now redirects to {}, which leads to none of the bundle's pages.",
        entry.url, answer.url
    );
    Err(outage(&cause))
}

fn outage(cause: &str) -> Error {
    let advice = "The bundle is unchanged. Try later, or sign in with --cookie or --header. \
        If the pages are truly gone, delete their files.";
    Error::new(Code::BadResponse, format!("{cause} {advice}"))
}

/// What this run got for each concept, other than those that are gone or came through unchanged.
fn answers<'a>(
    workspace: &'a Workspace,
    gathered: &Gathered,
) -> Result<Vec<(&'a Entry, Box<Footprint>)>> {
    let crawled: HashSet<_> = gathered.pages.iter().map(|page| (&page.url, &page.hash)).collect();
    let mut answers = Vec::new();
    for entry in workspace.entries() {
        if !crawled.contains(&(&entry.url, &entry.hash))
            && !gathered.gone.contains(&entry.url)
            && workspace.folder.path(&entry.path).exists()
        {
            answers.extend(workspace.answer(entry.url.as_str())?.map(|answer| (entry, answer)));
        }
    }
    Ok(answers)
}

#[derive(PartialEq, Eq, Hash)]
enum Destination<'a> {
    Content(&'a str),
    RedirectToContent(&'a str),
    /// A login page is told the way back in its query, and may repeat that in its content.
    RedirectToPath(&'a str),
}

fn destination<'a>(
    entry: &Entry,
    Footprint { url, content_hash, .. }: &'a Footprint,
) -> Destination<'a> {
    let decode = |text| percent_decode_str(text).decode_utf8_lossy();
    if *url == entry.url {
        Destination::Content(content_hash)
    } else if decode(url.query().unwrap_or_default()).contains(entry.url.path()) {
        Destination::RedirectToPath(url.path())
    } else {
        Destination::RedirectToContent(content_hash)
    }
}
