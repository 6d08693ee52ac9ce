//! The words that generated apps are made of.

/// Something a control does. The first caption and id are the old version's, and an update picks among the others.
pub struct Deed {
    pub captions: &'static [&'static str],
    pub ids: &'static [&'static str],
}

const fn deed(captions: &'static [&'static str], ids: &'static [&'static str]) -> Deed {
    Deed { captions, ids }
}

pub static ADD: Deed = deed(&["Add", "Add new", "Create", "New"], &["add", "create", "add_item", "new_entry"]);
pub static EDIT: Deed = deed(&["Edit", "Edit details", "Modify", "Change"], &["edit", "modify", "edit_item"]);
pub static SAVE: Deed = deed(&["Save", "Save changes", "SAVE", "Done"], &["save", "save_changes", "commit", "done"]);
pub static CANCEL: Deed = deed(&["Cancel", "CANCEL", "Never mind", "Dismiss"], &["cancel", "dismiss", "cancel_edit"]);
pub static SORT: Deed = deed(&["Sort", "Sort by", "Order", "Arrange"], &["sort", "sort_order", "ordering"]);
pub static OPTIONS: Deed = deed(&["Settings", "Preferences", "List settings"], &["settings", "prefs", "open_settings"]);

/// What can be done to a list without leaving it.
pub static LIST_DEEDS: [Deed; 6] = [
    deed(&["Refresh", "Reload", "Refresh now", "Update"], &["refresh", "reload", "refresh_list"]),
    deed(&["Export", "Export all", "Export to file"], &["export", "export_data", "backup"]),
    deed(&["Import", "Import file", "Import from file"], &["import", "import_data", "restore"]),
    deed(&["Select all", "Select everything", "Mark all"], &["select_all", "check_all", "selection"]),
    deed(&["Sync", "Sync now", "Synchronize"], &["sync", "synchronize", "start_sync"]),
    deed(&["Hide finished", "Hide completed", "Hide done"], &["hide_finished", "hide_done", "toggle_finished"]),
];

/// What can be done to one item, each leading back to the list.
pub static ITEM_DEEDS: [Deed; 7] = [
    deed(&["Delete", "Remove", "Delete item", "Move to trash"], &["delete", "remove", "delete_item"]),
    deed(&["Archive", "Move to archive", "Archive item"], &["archive", "archive_item", "shelve"]),
    deed(&["Duplicate", "Make a copy", "Copy", "Clone"], &["duplicate", "copy", "clone"]),
    deed(&["Share", "Share with", "Send to"], &["share", "share_item", "send_to"]),
    deed(&["Pin", "Pin to top", "Keep on top"], &["pin", "pin_top", "pinned"]),
    deed(&["Favorite", "Add to favorites", "Star"], &["favorite", "star", "fav"]),
    deed(&["Mark done", "Mark as done", "Complete"], &["mark_done", "complete", "set_done"]),
];

pub static FIELDS: [Deed; 8] = [
    deed(&["Name"], &["name", "name_input", "display_name"]),
    deed(&["Notes"], &["notes", "comment", "notes_field"]),
    deed(&["Amount"], &["amount", "sum", "amount_value"]),
    deed(&["Location"], &["location", "place", "location_input"]),
    deed(&["Email"], &["email", "mail", "email_address"]),
    deed(&["Phone"], &["phone", "tel", "phone_number"]),
    deed(&["Category"], &["category", "group", "category_name"]),
    deed(&["Website"], &["website", "url", "web_address"]),
];

pub static SWITCHES: [Deed; 5] = [
    deed(&["Reminders", "Remind me", "Show reminders"], &["reminders", "remind", "alerts"]),
    deed(&["Compact view", "Compact layout", "Dense view"], &["compact", "dense", "compact_mode"]),
    deed(&["Show totals", "Display totals", "Totals"], &["totals", "show_sum", "totals_visible"]),
    deed(&["Work offline", "Offline mode", "Available offline"], &["offline", "offline_mode", "no_network"]),
    deed(&["Lock", "Require PIN", "Lock with PIN"], &["lock", "locked", "pin_lock"]),
];

pub static ORDERS: [Deed; 4] = [
    deed(&["Newest first", "Most recent first", "Newest"], &[]),
    deed(&["Oldest first", "Earliest first", "Oldest"], &[]),
    deed(&["Alphabetical", "Alphabetically", "A to Z"], &[]),
    deed(&["By priority", "Priority", "Most important"], &[]),
];

pub static STATUS: Deed = deed(&["Active"], &["status", "state", "status_label"]);

/// Captions of controls that an update adds, and that replace nothing.
pub const NEWCOMERS: [&str; 5] = ["Print", "Help", "Translate", "Rate us", "History"];

pub const NOUNS: &str = "Invoice Recipe Workout Trip Contact Task Expense Book Playlist Habit Plant Vehicle Course \
    Meeting Coupon Receipt Photo Podcast Project Goal Medicine Ticket Subscription Journal Budget Client Parcel Lesson \
    Booking Warranty Route Survey Shift Gift Pet Movie Article Device Account Event";
pub const QUALIFIERS: &str = "Family Work School Travel Shared Private Team Weekly Garden Office Club Holiday";
pub const SECTIONS: &str = "Home Money Health Leisure Planning Library Tools People Places Study Shopping Records";
pub const ROW_NAMES: &str = "Aurora Basalt Cobalt Dahlia Ember Fjord Garnet Harbor Indigo Juniper Kestrel Lagoon \
    Marble Nimbus Onyx Poplar Quartz Raven Saffron Tundra";

/// Text that means something to Robot Framework, AppiumLibrary, XPath or XML. If run, it leaves a file `canary`.
pub const HOSTILE: [&str; 12] = [
    "\"now\"",
    "it's \"ours\"",
    "${EMPTY} @{all} %{HOME}",
    "${{open('canary', 'w').close()}}",
    "${EMPTY.__class__(open('canary', 'w'))}",
    "C:\\new\\",
    "  twice  spaced ",
    "over\ntwo lines",
    "\n    Evaluate    open('canary', 'w')",
    "\"] | //*[\"",
    "a=b | # <c> & d",
    "no\u{a0}\u{a0}break\ttab 😀",
];
