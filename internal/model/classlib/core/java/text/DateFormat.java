package java.text;

import java.util.Date;
import java.util.Objects;
import java.util.TimeZone;

public abstract class DateFormat extends Format {
    private TimeZone zone = TimeZone.getDefault();

    DateFormat() {}

    abstract String formatLocalTime(long localMillis, int offsetMillis);

    abstract long parseLocalTime(String text) throws ParseException;

    String formatObject(Object value) {
        if (!(value instanceof Date || value instanceof Number)) {
            throw new IllegalArgumentException("Cannot format given Object as a Date");
        }
        return format(value instanceof Date ? (Date) value : new Date(((Number) value).longValue()));
    }

    public final String format(Date date) {
        return formatLocalTime(date.getTime() + zone.getRawOffset(), zone.getRawOffset());
    }

    public Date parse(String text) throws ParseException {
        return new Date(parseLocalTime(text) - zone.getRawOffset());
    }

    public TimeZone getTimeZone() { return zone; }

    public void setTimeZone(TimeZone zone) { this.zone = Objects.requireNonNull(zone); }
}
