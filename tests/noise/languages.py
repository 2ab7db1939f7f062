"""A few made-up sentences in each of many languages."""

import random

SENTENCES = {
    "en": "the parcel has not arrived yet and the courier is not answering my calls, please check the invoice",
    "ru": "посылка ещё не пришла и курьер не отвечает на звонки, проверьте этот счёт пожалуйста",
    "uk": "посилка ще не прийшла і кур'єр не відповідає на дзвінки, перевірте її рахунок будь ласка",
    "bg": "пратката още не е пристигнала и куриерът не отговаря на обажданията, моля проверете сметката",
    "sr": "пошиљка још није стигла и курир се не јавља на позиве, молићу вас да проверите рачун",
    "kk": "сәлемдеме әлі келген жоқ және курьер қоңырауға жауап бермейді, шотты тексеріңізші",
    "tr": "kargo henüz gelmedi ve kurye aramalarıma yanıt vermiyor, lütfen şu faturayı doğrulayın",
    "pl": "paczka jeszcze nie dotarła a kurier nie odbiera połączeń, proszę sprawdzić fakturę",
    "de": "das Paket ist verspätet und der Kurier hört das Telefon nicht, bitte prüfen Sie die Rechnung",
    "vi": "bưu kiện vẫn chưa đến và người giao hàng không nghe máy, vui lòng kiểm tra hóa đơn sớm, xin quý phòng",
    "el": "το δέμα δεν έχει φτάσει ακόμα και ο διανομέας δεν απαντά, ελέγξτε το τιμολόγιο",
    "he": "החבילה עדיין לא הגיעה והשליח לא עונה לשיחות, נא לבדוק את החשבונית",
    "ar": "لم يصل الطرد حتى الآن والمندوب لا يرد على المكالمات، أرجو مراجعة الفاتورة",
    "fa": "بسته هنوز نرسیده و پیک به تماس پاسخ نمیدهد، لطفا فاکتور را بررسی کنید و بگویید چرا",
    "ur": "پارسل ابھی تک نہیں پہنچا اور کوریئر فون نہیں اٹھا رہا ہے، براہ کرم بل دیکھیں",
    "hi": "पार्सल अभी तक नहीं आया और कूरियर फोन नहीं उठा रहा है, कृपया बिल की जाँच करें",
    "bn": "পার্সেল এখনও আসেনি এবং কুরিয়ার ফোন ধরছে না, অনুগ্রহ করে বিলটি দেখুন",
    "ta": "பொதி இன்னும் வரவில்லை தூதர் அழைப்பை எடுக்கவில்லை, கட்டணத்தை சரிபார்க்கவும்",
    "th": "พัสดุ ยัง ไม่ มาถึง และ พนักงาน ส่งของ ไม่ รับสาย กรุณา ตรวจสอบ ใบแจ้งหนี้",
    "ko": "택배가 아직 도착하지 않았고 기사님이 전화를 받지 않습니다, 청구서를 확인해 주세요",
    "ja": "荷物が まだ 届いて おらず、 ドライバーも 電話に 出ません。 請求書を 確認して ください",
    "zh": "包裹 还 没有 送到， 快递员 也 不 接 电话。 请 检查 这张 发票",
    "zh_Hant": "包裹 還 沒有 送到， 快遞員 也 不 接 電話。 請 檢查 這張 發票",
}  # fmt: skip
UNSPACED = ("th", "ja", "zh", "zh_Hant")


def texts_in(language, count=400):
    """Texts of twelve of that sentence's words each."""
    rng, words = random.Random(0), SENTENCES[language].split()
    space = "" if language in UNSPACED else " "
    return [space.join(rng.choices(words, k=12)) for _ in range(count)]
