package classlib

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/patchproof/patchproof/internal/model/vm"
)

// dateFields matches quoted text, or a run of one of SimpleDateFormat's letters.
var dateFields = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`'[^']*'|y+|M+|d+|D+|E+|H+|h+|m+|s+|S+|a+|Z+|[a-zA-Z']`)
})

// The field numbers of java.util.Calendar.
const (
	fieldYear, fieldMonth, fieldDate, fieldDayOfYear, fieldDayOfWeek = 1, 2, 5, 6, 7
	fieldAmPm, fieldHour, fieldHourOfDay, fieldMinute, fieldSecond   = 9, 10, 11, 12, 13
	fieldMillisecond, fieldCount                                     = 14, 15
)

// numericFields maps the pattern letters that can be parsed to Calendar fields.
var numericFields = map[byte]int{
	'y': fieldYear, 'M': fieldMonth, 'd': fieldDate, 'H': fieldHourOfDay, 'm': fieldMinute, 's': fieldSecond,
	'S': fieldMillisecond,
}

var dateNatives = classTable{
	"java.util.Date": {
		"toString": func(t *vm.Thread, a []vm.Value) vm.Value {
			return newString(t, toTime(t, a[0].Ref.GetField("millis").Long()).Format("Mon Jan 02 15:04:05 GMT 2006"))
		},
	},
	"java.util.Calendar": {
		"splitTime": func(t *vm.Thread, a []vm.Value) vm.Value {
			array := t.NewArray(t.GetArrayClass(t.RequireBootClass("I")), fieldCount)
			for field, value := range splitTime(toTime(t, a[0].Long())) {
				array.SetElem(field, toInt(value))
			}
			return vm.Ref(array)
		},
		"joinTime": func(_ *vm.Thread, a []vm.Value) vm.Value {
			var values [fieldCount]int
			for field := range values {
				values[field] = int(a[0].Ref.GetElement(field).Int())
			}
			return vm.Long(joinTime(values))
		},
	},
	"java.text.SimpleDateFormat": {
		"checkPattern": adaptVoid(checkDatePattern), "formatLocalTime": formatDate, "parseLocalTime": parseDate,
	},
}

// toTime ends the process for a time outside the years that Java's calendar and Go's both treat as Gregorian.
func toTime(t *vm.Thread, millis int64) time.Time {
	const firstGregorianYear, lastYear = 1583, 9999
	at := time.UnixMilli(millis).UTC()
	if at.Year() < firstGregorianYear || at.Year() > lastYear {
		t.ExitForMissingAPI("a date before 1583 or after 9999")
	}
	return at
}

func splitTime(at time.Time) [fieldCount]int {
	return [fieldCount]int{
		fieldYear: at.Year(), fieldMonth: int(at.Month()) - 1, fieldDate: at.Day(), fieldDayOfYear: at.YearDay(),
		fieldDayOfWeek: int(at.Weekday()) + 1, fieldAmPm: at.Hour() / 12, fieldHour: at.Hour() % 12,
		fieldHourOfDay: at.Hour(), fieldMinute: at.Minute(), fieldSecond: at.Second(),
		fieldMillisecond: at.Nanosecond() / 1e6,
	}
}

func joinTime(values [fieldCount]int) int64 {
	return time.Date(values[fieldYear], time.Month(values[fieldMonth]+1), values[fieldDate], values[fieldHourOfDay],
		values[fieldMinute], values[fieldSecond], 0, time.UTC).UnixMilli() + int64(values[fieldMillisecond])
}

func getDatePattern(format vm.Value) string { return format.Ref.GetField("pattern").Ref.GetText() }

func exitForDatePattern(t *vm.Thread, format vm.Value) {
	t.ExitForMissingAPI("java.text.SimpleDateFormat for " + getDatePattern(format))
}

func checkDatePattern(t *vm.Thread, a []vm.Value) {
	formatDate(t, []vm.Value{a[0], vm.Long(0), vm.Int(0)})
}

func formatDate(t *vm.Thread, a []vm.Value) vm.Value {
	at, offsetSeconds := toTime(t, a[1].Long()), int(a[2].Int()/1000)
	values := splitTime(at)
	values[fieldMonth]++
	nameLayouts := map[string]string{
		"MMM": "Jan", "MMMM": "January", "E": "Mon", "EE": "Mon", "EEE": "Mon", "EEEE": "Monday", "a": "PM",
	}
	return newString(t, dateFields().ReplaceAllStringFunc(getDatePattern(a[0]), func(field string) string {
		number := values[numericFields[field[0]]]
		switch {
		case len(field) > 2 && field[0] == '\'':
			return strings.Trim(field, "'")
		case nameLayouts[field] != "" && a[0].Ref.GetField("isEnglish").Bool():
			return at.Format(nameLayouts[field])
		case field == "Z":
			return at.In(time.FixedZone("", offsetSeconds)).Format("-0700")
		case field == "yy":
			number %= 100
		case field[0] == 'D':
			number = values[fieldDayOfYear]
		case field[0] == 'h':
			number = (values[fieldHour]+11)%12 + 1
		case !isNumericField(field):
			exitForDatePattern(t, a[0])
		}
		return fmt.Sprintf("%0*d", len(field), number)
	}))
}

// isNumericField reports whether field is a number on every release. Only SSS means milliseconds on all of them.
func isNumericField(field string) bool {
	return numericFields[field[0]] != 0 && !strings.HasPrefix(field, "MMM") && (field[0] != 'S' || field == "SSS")
}

// parseDate accepts text only if each field has as many digits as letters. It throws for a text without a number,
// and ends the process for any other.
func parseDate(t *vm.Thread, a []vm.Value) vm.Value {
	pattern, text := getDatePattern(a[0]), a[1].Ref.GetText()
	var fields []int
	expression, end := "^", 0
	for _, bounds := range dateFields().FindAllStringIndex(pattern, -1) {
		field := pattern[bounds[0]:bounds[1]]
		expression, end = expression+regexp.QuoteMeta(pattern[end:bounds[0]]), bounds[1]
		switch {
		case field[0] == '\'':
			expression += regexp.QuoteMeta(strings.Trim(field, "'"))
		case isNumericField(field) && field != "y" && field != "yy":
			expression, fields = expression+fmt.Sprintf(`(\d{%d})`, len(field)), append(fields, numericFields[field[0]])
		default:
			exitForDatePattern(t, a[0])
		}
	}
	match := regexp.MustCompile(expression + regexp.QuoteMeta(pattern[end:]) + `(?:\s|$)`).FindStringSubmatch(text)
	if match == nil && len(fields) > 0 && !strings.ContainsAny(text, "0123456789N") { // N may start NaN
		t.ThrowObject(t.Construct("Ljava/text/ParseException;", "("+stringType+"I)V",
			newString(t, `Unparseable date: "`+text+`"`), vm.Int(0)))
	} else if match == nil {
		t.ExitForMissingAPI("java.text.SimpleDateFormat.parse of a text that does not match " + pattern + " exactly")
	}
	values := splitTime(time.Unix(0, 0).UTC())
	for i, field := range fields {
		values[field], _ = strconv.Atoi(match[i+1]) // it is a few digits
		if field == fieldMonth {
			values[field]--
		}
	}
	return vm.Long(toTime(t, joinTime(values)).UnixMilli())
}
