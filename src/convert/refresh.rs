//! A refresh that names an address, from a `<meta>` or a header.

use url::Url;

/// A later refresh leaves time to read the page, as one that ends an idle session does.
const MAX_REDIRECT_SECONDS: f32 = 5.0;

#[derive(Debug)]
pub struct Refresh<Target = Url> {
    pub seconds: f32,
    pub target: Target,
}

impl<Target> Refresh<Target> {
    /// Reads `5; url=/next`.
    pub fn parse<'a>(
        text: &'a str,
        resolve: impl FnOnce(&'a str) -> Option<Target>,
    ) -> Option<Self> {
        let (seconds, rest) = text.split_once([';', ','])?;
        let named = rest.split_once('=').filter(|(key, _)| key.trim().eq_ignore_ascii_case("url"));
        let address = named.map_or(rest, |(_, address)| address).trim().trim_matches(['\'', '"']);
        let target = resolve(Some(address).filter(|address| !address.is_empty())?)?;
        Some(Self { seconds: seconds.trim().parse().ok()?, target })
    }

    pub fn is_redirect(&self) -> bool {
        self.seconds <= MAX_REDIRECT_SECONDS
    }
}
