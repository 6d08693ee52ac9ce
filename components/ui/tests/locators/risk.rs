use tapmend_ui::risk::{Answer, Risk, answer, answer_of_text, confirmed_risk, risk, risk_of_text};

use crate::{ANDROID, screen};

#[test]
fn risky_commands_are_known_in_many_languages() {
    let cases: [(Option<Risk>, &[&str]); 6] = [
        (Some(Risk::Pay), &["Pay $5", "btnBuyNow", "立即支付", "購入する", "결제하기", "Jetzt kaufen", "Оплатить"]),
        (Some(Risk::Delete), &["DELETE", "action_delete2", "Löschen", "删除笔记", "Clear call history", "Удалить всё"]),
        (Some(Risk::Send), &["Send", "Envoyer", "送信", "Compartilhar"]),
        (Some(Risk::Call), &["Call Ann", "Llamar"]),
        (Some(Risk::LogOut), &["Log out", "signOut", "Cerrar sesion", "Se déconnecter", "退出登录"]),
        (None, &["", "Display", "Deleted items", "Recall", "Don't send", "Call history", "不删除", "Nombre del grupo"]),
    ];
    for (expected, texts) in cases {
        texts.iter().for_each(|text| assert_eq!(risk_of_text(text), expected, "{text}"));
    }
}

#[test]
fn answers_are_whole_captions() {
    let cases: [(Option<Answer>, &[&str]); 3] = [
        (Some(Answer::Confirm), &["OK", "Yes, delete", "Got it!", "Sí", "确定", "はい", "확인", "Далее"]),
        (Some(Answer::Decline), &["No, thanks", "CANCEL", "Don’t delete", "Navigate up", "Não", "取消", "Отмена"]),
        (None, &["", "No notes", "Next week", "Cancel order", "确定位置", "Don't have an account?"]),
    ];
    for (expected, texts) in cases {
        texts.iter().for_each(|text| assert_eq!(answer_of_text(text), expected, "{text}"));
    }
}

#[test]
fn a_row_does_not_share_the_risk_of_its_button() {
    let screen = screen(ANDROID);
    assert_eq!((risk(&screen, 13), risk(&screen, 11), risk(&screen, 10)), (Some(Risk::Delete), None, None));
}

#[test]
fn a_dialogs_yes_confirms_its_question() {
    let dialog = screen(
        r#"<hierarchy><node class="a.Dialog"><node text="Are you sure that you really do want to delete this note?"/>
        <node text="No" resource-id="a:id/delete_no" clickable="true"/>
        <node text="Go ahead" resource-id="android:id/button1" clickable="true"/>
        <node resource-id="a:id/ivClose" clickable="true"/></node></hierarchy>"#,
    );
    let answers = [2, 3, 4].map(|button| answer(&dialog, button));
    assert_eq!(answers, [Some(Answer::Decline), Some(Answer::Confirm), Some(Answer::Decline)]);
    assert_eq!([2, 3].map(|button| confirmed_risk(&dialog, button)), [None, Some(Risk::Delete)]);
    assert_eq!(risk(&dialog, 2), None);
}
