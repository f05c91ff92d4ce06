package pinglog

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

// Each has a header, a timeout, two replies, and a summary, in which @ is the address.
var languages = []struct {
	page  encoding.Encoding
	lines string
}{
	{charmap.CodePage850, "Ping wird ausgeführt für @ mit 32 Bytes Daten:|Zeitüberschreitung der Anforderung.|Antwort von @: Bytes=32 Zeit=12ms TTL=57|Antwort von @: Zeit<1ms|" +
		"Ping-Statistik für @:|Pakete: Gesendet = 4, Empfangen = 2, Verloren = 2|(50% Verlust),|Ca. Zeitangaben in Millisek.:|Minimum = 0ms, Maximum = 12ms, Mittelwert = 6ms"},
	{charmap.CodePage850, "Envoi d'une requête 'Ping'  @ avec 32 octets de données\u00A0:|Délai d'attente de la demande dépassé.|Réponse de @\u00A0: octets=32 temps=12 ms TTL=57|Réponse de @\u00A0: temps<1ms|" +
		"Statistiques Ping pour @:|Paquets\u00A0: envoyés = 4, reçus = 2, perdus = 2 (perte 50%),|Minimum = 0ms, Maximum = 12ms, Moyenne = 6ms"},
	{charmap.CodePage850, "Haciendo ping a @ con 32 bytes de datos:|Tiempo de espera agotado para esta solicitud.|Respuesta desde @: bytes=32 tiempo=12ms TTL=57|Respuesta desde @: bytes=32 tiempo<1m TTL=57|" +
		"Estadísticas de ping para @:|Paquetes: enviados = 4, recibidos = 2, perdidos = 2|(50% perdidos),|Mínimo = 0ms, Máximo = 12ms, Media = 6ms"},
	{charmap.CodePage850, "Disparando @ com 32 bytes de dados:|Esgotado o tempo limite do pedido.|Resposta de @: bytes=32 tempo=12ms TTL=57|Resposta de @: tempo<1ms|" +
		"Estatísticas do Ping para @:|Pacotes: Enviados = 4, Recebidos = 2, Perdidos = 2 (50% de|perda),"},
	{charmap.CodePage850, "Esecuzione di Ping @ con 32 byte di dati:|Richiesta scaduta.|Risposta da @: byte=32 durata=12ms TTL=57|Risposta da @: durata<1ms|" +
		"Statistiche Ping per @:|Pacchetti: Trasmessi = 4, Ricevuti = 2,|Persi = 2 (50% persi),|Tempo approssimativo percorsi andata/ritorno in millisecondi:|Minimo = 0ms, Massimo =  12ms, Medio =  6ms"},
	{charmap.CodePage852, "Badanie @ z 32 bajtami danych:|Upłynął limit czasu żądania.|Odpowiedź z @: bajtów=32 czas=12ms TTL=57|Odpowiedź z @: czas<1 ms|" +
		"Statystyka badania ping dla @:|Pakiety: Wysłane = 4, Odebrane = 2, Utracone = 2|(50% straty),|Minimum = 0 ms, Maksimum = 12 ms, Czas średni = 6 ms"},
	{charmap.CodePage852, "Příkaz PING na @ s délkou 32 bajtů:|Vypršel časový limit žádosti.|Odpověď od @: bajty=32 čas=12ms TTL=57|Odpověď od @: čas < 1ms TTL=57|" +
		"Statistika ping pro @:|Pakety: Odeslané = 4, Přijaté = 2, Ztracené = 2 (ztráta 50%),"},
	{charmap.CodePage866, "Обмен пакетами с @ по с 32 байтами данных:|Превышен интервал ожидания для запроса.|Ответ от @: число байт=32 время=12мс TTL=57|Ответ от @: время<1мс|" +
		"Статистика Ping для @:|Пакетов: отправлено = 4, получено = 2, потеряно = 2|(50% потерь)|Минимальное = 0мсек, Максимальное = 12 мсек, Среднее = 6 мсек"},
	{charmap.Windows1254, "@ yoklanıyor32 bayt veri ile:|İstek zaman aşımına uğradı.|@ cevabı: bayt=32 süre=12ms TTL=57|@ cevabı: süre<1ms|" +
		"@ için Ping istatistiği:|Paket: Giden = 4, Gelen = 2, Kaybolan = 2 (%50 kayıp),"},
	{simplifiedchinese.GBK, "正在 Ping @ 具有 32 字节的数据:|请求超时。|来自 @ 的回复: 字节=32 时间=12ms TTL=57|来自 @ 的回复: 时间<1ms|" +
		"@ 的 Ping 统计信息:|数据包: 已发送 = 4，已接收 = 2，丢失 = 2 (50% 丢失)，|最短 = 0ms，最长 = 12ms，平均 = 6ms"},
	{traditionalchinese.Big5, "Ping @ (使用 32 位元組的資料):|要求等候逾時。|回覆自 @: 位元組=32 時間=12ms TTL=57|回覆自 @: 時間<1ms|" +
		"@ 的 Ping 統計資料:|封包: 已傳送 = 4，已收到 = 2, 已遺失 = 2 (50% 遺失)，"},
	{japanese.ShiftJIS, "@ に ping を送信しています 32 バイトのデータ:|要求がタイムアウトしました。|@ からの応答: バイト数 =32 時間 =12ms TTL=57|@ からの応答: 時間 <1ms|" +
		"@ の ping 統計:|パケット数: 送信 = 4、受信 = 2、損失 = 2 (50% の損失)、|最小 = 0ms、最大 = 12ms、平均 = 6ms"},
	{korean.EUCKR, "Ping @ 32바이트 데이터 사용:|요청 시간이 만료되었습니다.|@의 응답: 바이트=32 시간=12ms TTL=57|@의 응답: 시간<1ms|" +
		"@에 대한 Ping 통계:|패킷: 보냄 = 4, 받음 = 2, 손실 = 2 (50% 손실),|최소 = 0ms, 최대 = 12ms, 평균 = 6ms"},
}

func TestWindowsReadsAlikeInEveryLanguageAndCodePage(t *testing.T) {
	for _, language := range languages {
		for _, dress := range []struct{ address, stamp string }{{"192.0.2.1", ""}, {"2001:db8::1", ""}, {"192.0.2.1", "3/2/2026 4:05:06 p.m. - "}} {
			lines := strings.Split(strings.ReplaceAll(language.lines, "@", dress.address), "|")
			lines = append([]string{"", lines[0], lines[1], lines[2], lines[1], lines[3], ""}, lines[4:]...)
			text := dress.stamp + strings.Join(lines, "\n"+dress.stamp) + "\n"
			encoded, err := language.page.NewEncoder().String(text)
			if err != nil {
				t.Fatal(err)
			}
			for _, form := range []string{text, encoded} {
				if log, err := Parse("f", form+form); err != nil || sketch(log) != "x 12 x 0.5 x 12 x 0.5" || log.Notes != nil {
					t.Errorf("got %+v and %v from\n%s", log, err, form)
				}
			}
		}
	}
}
