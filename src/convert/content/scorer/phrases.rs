//! The English openings that mark a short text as boilerplate. In other languages the scorer
//! does without this feature.

use std::sync::LazyLock;

use foldhash::HashMap;

/// Each class has the first word, or first two words, of such texts. Later ones are surer signs.
const CLASSES: [&str; 7] = [
    "faq,faqs,frequently asked,conclusion,introduction,key takeaways,final thoughts,description,features,specifications,overview,summary,step,how to,what is,why,pros,cons",
    "references,sources,source,reviews,customer reviews,testimonials,what our,trusted by,disclaimer,disclosure,note",
    "by,posted,published,updated,last updated,written by,reviewed by,author,photo,image,credit,tags,tagged,category,categories,filed under,joined,posts,messages,location,member,likes,views,replies,reply,quote,report",
    "learn more,read more,view,see all,see more,show,load more,shop,buy,add to,get started,get a,get your,get the,book a,request,contact,try,start your,download,explore,discover,click,ready to,talk to,join,filter,sort,select,quick,compare",
    "table of,contents,in this,on this,jump to,home,menu,search,close,back,previous,next,skip,go to",
    "share,follow,subscribe,sign up,sign in,log in,login,newsletter,stay,thank you,thanks for,oops,your email,email,we use,this site,this website,copyright,all rights,privacy,advertisement,sponsored,leave a,comments,loading",
    "related,you may,you might,more from,more on,more in,more articles,more stories,read next,read also,also read,see also,recommended,popular,most popular,most read,trending,latest,recent,recently,similar,about the,keep reading,continue reading,further reading,up next,customers also,people also,other",
];

fn hash(seed: u64, word: &[u8]) -> u64 {
    word.iter().fold(seed, |hash, byte| hash.wrapping_mul(131).wrapping_add(u64::from(byte | 0x20)))
}

static OPENINGS: LazyLock<HashMap<u64, u8>> = LazyLock::new(|| {
    let phrases = CLASSES
        .iter()
        .zip(1..)
        .flat_map(|(list, class)| list.split(',').map(move |phrase| (phrase, class)));
    phrases
        .map(|(phrase, class)| {
            (phrase.split(' ').fold(0, |seed, word| hash(seed, word.as_bytes())), class)
        })
        .collect()
});

/// 1 for a text of no class, 0 for one that opens as content does, and 2 or more for the others.
pub fn class(opening: &str, size: u32) -> u8 {
    const MAX_LINE_SIZE: u32 = 160;
    if size > MAX_LINE_SIZE {
        return 1;
    }
    let mut words = opening
        .as_bytes()
        .split(|byte| !byte.is_ascii_alphabetic())
        .take(6)
        .filter(|word| !word.is_empty());
    let first = hash(0, words.next().unwrap_or_default());
    let both = words.next().and_then(|second| OPENINGS.get(&hash(first, second)));
    match both.or_else(|| OPENINGS.get(&first)) {
        None => 1,
        Some(1) => 0,
        Some(&class) => class,
    }
}
