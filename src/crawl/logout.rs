//! Knowing a link that would end the user's session, for them too.

use percent_encoding::percent_decode_str;
use url::{Position, Url};

use crate::text::is_listed;

/// In lower case, with nothing between the words.
const PHRASES: &str = "logout logoff signout signoff logmeout endsession endmysession medéconnecter kijelentkezés abmelden ausloggen abmeldung \
    déconnexion deconnexion sedéconnecter déconnecter cerrarsesión cerrarsesion desconectar salir sair \
    terminarsessão encerrarsessão esci disconnetti uitloggen afmelden loggaut loggut logud kirjauduulos \
    wyloguj wylogujsię odhlásit odhlásitse çıkış çıkışyap выйти выход вийти đăngxuất تسجيلالخروج \
    ログアウト サインアウト 로그아웃 退出 退出登录 注销 登出";
/// As in `/logout_user`.
const TRAILING_WORDS: &str =
    "user me all now everywhere confirm action handler servlet controller page";
/// These make it a page about logging out.
const TOPIC_WORDS: &str = "how about configure configuring implement implementing single";
const MAX_PHRASE_WORDS: usize = 3;
const MAX_LABEL_BYTES: usize = 60;

/// Whether a link's text opens or ends with such a phrase.
pub fn is_label(text: &str) -> bool {
    let label = text.split(['(', '[', ':', ',']).next().filter(|it| it.len() <= MAX_LABEL_BYTES);
    let words = label.map(words).unwrap_or_default();
    let is_opening = |count: usize| {
        // "Log out alice" is an order, and "Logout tokens" a subject.
        let goes_on =
            |next: &String| count > 1 || is_listed(TRAILING_WORDS, next) || text.contains('@');
        is_phrase(&words[..count]) && words.get(count).is_none_or(goes_on)
    };
    (1..=words.len().min(MAX_PHRASE_WORDS)).any(is_opening) || ends_in_phrase(&words)
}

/// Whether a segment or a parameter ends in one, as in `/logout.php` and `?title=Special:UserLogout`.
pub fn is_address(url: &Url) -> bool {
    let address = percent_decode_str(&url[Position::BeforePath..]).decode_utf8_lossy();
    address.contains("/session/destroy")
        || address.split(['/', '?', '&', '=', ';', '.']).any(|part| ends_in_phrase(&words(part)))
}

fn ends_in_phrase(words: &[String]) -> bool {
    let end =
        words.iter().rposition(|word| !is_listed(TRAILING_WORDS, word)).map_or(0, |last| last + 1);
    let is_run_together = |word: &String| word.ends_with("logout") && !word.ends_with("blogout");
    let is_phrase =
        (end.saturating_sub(MAX_PHRASE_WORDS)..end).any(|start| is_phrase(&words[start..end]));
    (is_phrase || words[..end].last().is_some_and(is_run_together))
        && !words.iter().any(|word| is_listed(TOPIC_WORDS, word))
}

fn is_phrase(words: &[String]) -> bool {
    is_listed(PHRASES, &words.concat())
}

/// In lower case. A capital after a small letter begins a word.
fn words(text: &str) -> Vec<String> {
    let (mut words, mut previous) = (Vec::<String>::new(), ' ');
    for letter in text.chars() {
        if letter.is_alphabetic() {
            if !previous.is_alphabetic() || previous.is_lowercase() && letter.is_uppercase() {
                words.push(String::new());
            }
            words.last_mut().expect("one has begun").extend(letter.to_lowercase());
        }
        previous = letter;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_a_logout_and_no_word_that_merely_holds_one() {
        let is_logout =
            |path| is_address(&Url::parse("https://a.test").unwrap().join(path).unwrap());
        for path in [
            "/users/sign_out",
            "/w?do=logout",
            "/Account/LogOff",
            "/dologout.do",
            "/abmelden",
            "/logoutUser",
        ] {
            assert!(is_logout(path), "{path}");
        }
        for path in [
            "/catalog-outline",
            "/design-office",
            "/blogout",
            "/logs/output",
            "/login",
            "/logout-explained",
        ] {
            assert!(!is_logout(path), "{path}");
        }
        assert!(
            ["Sign out (ann)", "Log out alice", "Not Ann? Sign out", "Se déconnecter", "退出登录"]
                .into_iter()
                .all(is_label)
        );
        assert!(
            !["Log output", "How to log out", "Sign up", "Logout tokens"].into_iter().any(is_label)
        );
    }
}
