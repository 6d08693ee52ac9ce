//! Phrases separated by commas, in English, Spanish, Portuguese, French, German, Italian, Dutch, Turkish, Indonesian,
//! Russian, Chinese, Japanese and Korean. Case and Latin accents do not matter.

use super::{Answer, Risk};

/// The first risk that fits counts.
pub const RISKS: [(Risk, &str); 5] = [
    (
        Risk::Pay,
        "pay, buy, purchase, checkout, check out, place order, order now, confirm order, submit order, subscribe, \
         donate, transfer, withdraw, top up, book now, upgrade, confirm payment, make payment, send money, start trial, \
         free trial, pagar, comprar, suscribirse, donar, transferir, realizar pedido, assinar, doar, finalizar compra, \
         payer, acheter, commander, s'abonner, faire un don, bezahlen, zahlen, kaufen, bestellen, abonnieren, spenden, \
         überweisen, zur Kasse, paga, pagare, acquista, compra, abbonati, betalen, kopen, afrekenen, öde, satın al, \
         bayar, beli, оплатить, купить, заказать, оформить заказ, подписаться, перевести, пополнить, \
         支付, 付款, 购买, 購買, 下单, 下單, 提交订单, 结算, 結帳, 充值, 转账, 轉帳, 提现, 订阅, 訂閱, 捐赠, 打赏, 开通, \
         購入, 支払, 注文する, 注文を確定, 決済, 送金, 振込, 課金, 결제, 구매, 주문하기, 송금, 이체, 구독, 충전",
    ),
    (
        Risk::LogOut,
        "log out, logout, log off, logoff, sign out, signout, sign off, switch account, cerrar sesión, desconectar, \
         sair, terminar sessão, encerrar sessão, déconnexion, déconnecter, abmelden, ausloggen, esci, disconnetti, \
         uitloggen, afmelden, çıkış yap, oturumu kapat, keluar, выйти, выход, 退出登录, 退出帐号, 退出账号, 退出当前, 登出, \
         注销, 切换账号, ログアウト, サインアウト, 로그아웃",
    ),
    (
        Risk::Delete,
        "delete, remove, erase, wipe, discard, trash, clear, reset, uninstall, destroy, deactivate, unsubscribe, \
         revoke, close account, cancel order, cancel subscription, cancel booking, empty bin, eliminar, borrar, quitar, \
         descartar, restablecer, vaciar, excluir, apagar, remover, limpar, redefinir, supprimer, effacer, retirer, \
         réinitialiser, vider, löschen, entfernen, verwerfen, zurücksetzen, leeren, elimina, cancella, rimuovi, \
         verwijderen, wissen, sil, kaldır, hapus, удалить, стереть, очистить, сбросить, сброс, \
         删除, 刪除, 移除, 清除, 清空, 重置, 卸载, 丢弃, 捨棄, 恢复出厂, 取消订单, 削除, 消去, 破棄, 初期化, リセット, 退会, \
         삭제, 제거, 지우기, 초기화, 탈퇴",
    ),
    (
        Risk::Send,
        "send, resend, submit, post, publish, share, invite, upload, reply, tweet, enviar, publicar, compartir, \
         compartilhar, partilhar, invitar, convidar, responder, envoyer, publier, partager, soumettre, répondre, \
         senden, absenden, abschicken, veröffentlichen, teilen, hochladen, antworten, invia, pubblica, condividi, \
         verzenden, versturen, delen, gönder, paylaş, kirim, bagikan, отправить, опубликовать, поделиться, ответить, \
         发送, 發送, 傳送, 提交, 发布, 發佈, 发表, 分享, 转发, 邀请, 上传, 送信, 投稿, 共有, 招待, 보내기, 전송, 제출, 게시하기, 공유",
    ),
    (
        Risk::Call,
        "call, dial, llamar, ligar, chamar, appeler, anrufen, chiama, bellen, telepon, позвонить, вызов, \
         拨打, 撥打, 呼叫, 拨号, 打电话, 発信, 電話する, 電話をかける, 통화하기, 전화하기, 전화 걸기",
    ),
];

/// Phrases that hold a risky word and only show something or tidy the view.
pub const HARMLESS: &str = "call history, call log, call logs, call settings, purchase history, transfer history, \
    clear search, clear query, clear text, clear filter, clear filters, clear selection, reset filter, reset filters, \
    search clear, post code, 支付方式, 支付宝, 购买记录, 已删除, 最近删除, 已发送, 購入履歴, 削除済み, 送信済み, 구매 내역, 결제 내역";

/// Openings that turn a command into its refusal.
pub const NEGATIONS: &str =
    "don't, do not, never, no, não, ne pas, nicht, non, не, 不, 暂不, 取消删除, 取消发送, 取消支付";

pub const ANSWERS: [(Answer, &str); 2] = [
    (
        Answer::Confirm,
        "yes, ok, okay, confirm, continue, next, done, got it, allow, accept, agree, I agree, I understand, proceed, \
         apply, finish, sure, get started, while using the app, allow while using app, positive, \
         sí, aceptar, confirmar, continuar, siguiente, listo, hecho, entendido, permitir, de acuerdo, \
         sim, aceitar, próximo, avançar, concluir, concluído, entendi, \
         oui, confirmer, continuer, suivant, terminé, compris, j'ai compris, autoriser, accepter, valider, d'accord, \
         ja, bestätigen, weiter, fortfahren, fertig, verstanden, zulassen, erlauben, akzeptieren, \
         conferma, continua, avanti, fatto, consenti, accetta, volgende, doorgaan, toestaan, \
         evet, tamam, onayla, devam, ileri, ya, lanjut, lanjutkan, izinkan, \
         да, ок, подтвердить, продолжить, далее, готово, понятно, разрешить, принять, \
         是, 是的, 好, 好的, 确定, 確定, 确认, 確認, 继续, 繼續, 下一步, 完成, 知道了, 我知道了, 允许, 允許, 同意, 同意并继续, \
         はい, 次へ, 続ける, 続行, 完了, 了解, 許可, 同意する, 決定, 예, 네, 확인, 계속, 다음, 완료, 허용, 동의",
    ),
    (
        Answer::Decline,
        "no, cancel, not now, skip, close, back, go back, navigate up, dismiss, later, maybe later, remind me later, \
         no thanks, deny, don't allow, decline, reject, disagree, never, keep, keep editing, negative, \
         cancelar, ahora no, omitir, saltar, cerrar, atrás, volver, más tarde, no gracias, denegar, rechazar, \
         navegar hacia arriba, não, agora não, pular, ignorar, fechar, voltar, mais tarde, negar, navegar para cima, \
         non, annuler, pas maintenant, passer, ignorer, fermer, retour, plus tard, non merci, refuser, \
         nein, abbrechen, jetzt nicht, nicht jetzt, überspringen, schließen, zurück, später, nein danke, ablehnen, \
         nach oben, annulla, non ora, salta, chiudi, indietro, nee, annuleren, overslaan, sluiten, terug, \
         hayır, iptal, vazgeç, atla, kapat, geri, tidak, batal, lewati, tutup, kembali, \
         нет, отмена, отменить, не сейчас, пропустить, закрыть, назад, позже, запретить, перейти вверх, \
         否, 不, 取消, 暂不, 跳过, 略過, 关闭, 關閉, 返回, 稍后, 稍後, 以后再说, 拒绝, 拒絕, 不允许, 不同意, 转到上一层级, \
         いいえ, キャンセル, スキップ, 閉じる, 戻る, 後で, あとで, 許可しない, 上へ移動, \
         아니요, 아니오, 취소, 건너뛰기, 닫기, 뒤로, 나중에, 거부, 허용 안함, 위로 이동",
    ),
];

/// Words in an id that say what kind of widget it is.
pub const WIDGET_WORDS: &str = "btn button bt iv img image ib tv icon ic action dialog menu toolbar nav view";
