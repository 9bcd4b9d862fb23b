//! The English words that say nothing of a text's subject.

use std::sync::LazyLock;

use foldhash::HashSet;

pub(super) const STOP_WORDS: &str = "\
    a about an and any are as at be been being but by can could did do does doing for from had has have how \
    i if in into is it its me my of on or our should so some than that the their them then there \
    these they this those to was we were what when where which who why will with would you your";

/// Not stop words, since a query may mean them (`while`, `GET`) and a rewrite must keep them
/// ("not", "before"). They are only too general to name a topic.
const GENERAL_WORDS: &str = "\
    after all also based before between chapter each get getting html introduction may more new \
    not now off one only other out over overview page part section see two under use used using \
    via while without";

/// With which people ask a question, whatever it is about.
pub(super) const QUESTION_WORDS: &str = "\
    another best certain correct different get given help issue make multiple need not one \
    possible problem proper specific use want way without work wrong";

/// `word` is in lower case.
pub fn is_stop_word(word: &str) -> bool {
    static SET: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    SET.contains(word)
}

/// Whether a word, in lower case, could be a page's tag.
pub fn can_name_topic(word: &str) -> bool {
    !is_stop_word(word) && !super::is_listed(GENERAL_WORDS, word)
}
