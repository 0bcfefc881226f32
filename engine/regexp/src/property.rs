//! The Unicode properties that `\p{…}` may name. Names are matched exactly, as the specification demands.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use icu_properties::props::{BasicEmoji, GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{CodePointMapData, CodePointSetData, CodePointSetDataBorrowed, EmojiSetData, PropertyParser};

use crate::char_set::CharSet;

/// All characters, in runs that have one value of a property.
type Runs<T> = Vec<(RangeInclusive<u32>, T)>;

// Listing the runs of one of ICU's tries takes about a millisecond, so it is done once.
static CATEGORIES: LazyLock<Runs<GeneralCategory>> =
    LazyLock::new(|| CodePointMapData::new().iter_ranges().map(|run| (run.range, run.value)).collect());
static SCRIPTS: LazyLock<Runs<Script>> =
    LazyLock::new(|| CodePointMapData::new().iter_ranges().map(|run| (run.range, run.value)).collect());

fn select<T>(runs: &Runs<T>, wanted: impl Fn(&T) -> bool) -> CharSet {
    runs.iter().filter(|run| wanted(&run.1)).map(|run| run.0.clone()).collect()
}

/// A property that is known to exist. Finding one is cheap; listing its members is not.
#[derive(Clone, Copy)]
pub(crate) enum Property {
    Any,
    Ascii,
    Binary(CodePointSetDataBorrowed<'static>),
    Category(GeneralCategoryGroup),
    Script(Script),
    ScriptExtensions(Script),
    /// Emoji of one kind, or of all kinds.
    Emoji(Option<EmojiKind>),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum EmojiKind {
    Basic,
    Keycap,
    Modifier,
    Flag,
    Tag,
    Joined,
}

impl Property {
    /// Looks up what stands between the braces.
    pub fn find(text: &str) -> Option<Property> {
        let category = |name| PropertyParser::<GeneralCategoryGroup>::new().get_strict(name).map(Property::Category);
        Some(match text.split_once('=') {
            Some(("General_Category" | "gc", value)) => category(value)?,
            Some(("Script" | "sc", value)) => Property::Script(script(value)?),
            Some(("Script_Extensions" | "scx", value)) => Property::ScriptExtensions(script(value)?),
            Some(_) => return None,
            None => match text {
                "Any" => Property::Any,
                "ASCII" => Property::Ascii,
                "Assigned" => Property::Category(GeneralCategoryGroup::Unassigned.complement()),
                "space" => return Property::find("White_Space"),
                "RGI_Emoji" => Property::Emoji(None),
                "Basic_Emoji" => Property::Emoji(Some(EmojiKind::Basic)),
                "Emoji_Keycap_Sequence" => Property::Emoji(Some(EmojiKind::Keycap)),
                "RGI_Emoji_Modifier_Sequence" => Property::Emoji(Some(EmojiKind::Modifier)),
                "RGI_Emoji_Flag_Sequence" => Property::Emoji(Some(EmojiKind::Flag)),
                "RGI_Emoji_Tag_Sequence" => Property::Emoji(Some(EmojiKind::Tag)),
                "RGI_Emoji_ZWJ_Sequence" => Property::Emoji(Some(EmojiKind::Joined)),
                _ => category(text)
                    .or_else(|| CodePointSetData::new_for_ecma262(text.as_bytes()).map(Property::Binary))?,
            },
        })
    }

    pub fn has_strings(self) -> bool {
        matches!(self, Property::Emoji(_))
    }

    /// The members that are one character long.
    pub fn characters(self) -> CharSet {
        match self {
            Property::Any => CharSet::all(),
            Property::Ascii => CharSet::new([(0, 0x7F)]),
            Property::Binary(set) => set.iter_ranges().collect(),
            Property::Category(group) => select(&CATEGORIES, |&category| group.contains(category)),
            Property::Script(script) => select(&SCRIPTS, |&other| other == script),
            Property::ScriptExtensions(script) => {
                ScriptWithExtensions::new().get_script_extensions_ranges(script).collect()
            }
            Property::Emoji(None | Some(EmojiKind::Basic)) => {
                let basic = EmojiSetData::new::<BasicEmoji>().static_to_owned();
                basic.to_code_point_inversion_list_string_list().code_points().iter_ranges().collect()
            }
            Property::Emoji(_) => CharSet::default(),
        }
    }

    /// The members that are longer.
    pub fn strings(self) -> Vec<Vec<u32>> {
        let Property::Emoji(wanted) = self else { return Vec::new() };
        include_str!(concat!(env!("OUT_DIR"), "/emoji.txt"))
            .lines()
            .map(|line| line.chars().map(u32::from).collect::<Vec<_>>())
            .filter(|emoji| emoji.len() > 1 && wanted.is_none_or(|kind| kind == EmojiKind::of(emoji)))
            .collect()
    }
}

/// ICU also knows ISO 15924 codes that Unicode assigns to no character, which the specification leaves out.
fn script(name: &str) -> Option<Script> {
    PropertyParser::<Script>::new().get_strict(name).filter(|script| SCRIPTS.iter().any(|run| run.1 == *script))
}

impl EmojiKind {
    fn of(emoji: &[u32]) -> EmojiKind {
        match emoji {
            _ if emoji.contains(&0x200D) => EmojiKind::Joined,
            [.., 0x20E3] => EmojiKind::Keycap,
            [.., 0x1F3FB..=0x1F3FF] => EmojiKind::Modifier,
            [.., 0x1F1E6..=0x1F1FF] => EmojiKind::Flag,
            [.., 0xE007F] => EmojiKind::Tag,
            _ => EmojiKind::Basic,
        }
    }
}
