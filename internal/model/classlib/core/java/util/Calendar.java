package java.util;

import java.io.Serializable;
import patchproof.builtin.Host;

/** A lenient Gregorian calendar with the date and the time of day. It has no week fields. */
public abstract class Calendar implements Serializable, Cloneable, Comparable<Calendar> {
    private static final int YEAR = 1, MONTH = 2, DATE = 5, DAY_OF_YEAR = 6, DAY_OF_WEEK = 7, HOUR = 10,
            HOUR_OF_DAY = 11, MINUTE = 12, SECOND = 13, MILLISECOND = 14;

    private TimeZone zone;
    /** By field number. set may put a value out of range, which the next read normalizes. */
    private int[] values;

    Calendar(TimeZone zone) {
        this.zone = Objects.requireNonNull(zone);
        setTimeInMillis(System.currentTimeMillis());
    }

    /** Both take local time. The result has every field that get supports. */
    private static native int[] splitTime(long millis);
    private static native long joinTime(int[] values);

    public static Calendar getInstance() { return new GregorianCalendar(); }

    public static Calendar getInstance(TimeZone zone) { return new GregorianCalendar(zone); }

    public static Calendar getInstance(Locale locale) { return getInstance(); }

    public static Calendar getInstance(TimeZone zone, Locale locale) { return getInstance(zone); }

    private static Error newUnsupportedFieldError(int field) { return Host.lacks("java.util.Calendar field " + field); }

    public long getTimeInMillis() {
        long localMillis = joinTime(values);
        values = splitTime(localMillis);
        return localMillis - zone.getRawOffset();
    }

    public void setTimeInMillis(long millis) { values = splitTime(millis + zone.getRawOffset()); }

    public final Date getTime() { return new Date(getTimeInMillis()); }

    public final void setTime(Date date) { setTimeInMillis(date.getTime()); }

    public TimeZone getTimeZone() { return zone; }

    public int get(int field) {
        if (field < YEAR || field > MILLISECOND || field == 3 || field == 4 || field == 8) {
            throw newUnsupportedFieldError(field);
        }
        getTimeInMillis();
        return values[field];
    }

    public void set(int field, int value) {
        if (field != YEAR && field != MONTH && field != DATE && (field < HOUR_OF_DAY || field > MILLISECOND)) {
            throw newUnsupportedFieldError(field);
        }
        values[field] = value;
    }

    public final void set(int year, int month, int date) {
        set(YEAR, year);
        set(MONTH, month);
        set(DATE, date);
    }

    public final void set(int year, int month, int date, int hour, int minute) {
        set(year, month, date);
        set(HOUR_OF_DAY, hour);
        set(MINUTE, minute);
    }

    public final void set(int year, int month, int date, int hour, int minute, int second) {
        set(year, month, date, hour, minute);
        set(SECOND, second);
    }

    public final void clear() { values = splitTime(0); }

    public void add(int field, int amount) {
        int date = get(DATE);
        int target = field == DAY_OF_YEAR || field == DAY_OF_WEEK ? DATE : field == HOUR ? HOUR_OF_DAY : field;
        set(target, get(target) + amount);
        if (field == YEAR || field == MONTH) {
            set(DATE, 1);
            set(DATE, Math.min(date, getActualMaximum(DATE)));
        }
        getTimeInMillis();
    }

    public int getActualMaximum(int field) {
        if (field != DATE) {
            throw newUnsupportedFieldError(field);
        }
        Calendar lastDay = (Calendar) clone();
        lastDay.set(get(YEAR), get(MONTH) + 1, 0);
        return lastDay.get(DATE);
    }

    public int compareTo(Calendar other) { return Long.compare(getTimeInMillis(), other.getTimeInMillis()); }

    public boolean before(Object other) { return other instanceof Calendar && compareTo((Calendar) other) < 0; }

    public boolean after(Object other) { return other instanceof Calendar && compareTo((Calendar) other) > 0; }

    public boolean equals(Object other) {
        return other instanceof Calendar && compareTo((Calendar) other) == 0 && zone.equals(((Calendar) other).zone);
    }

    public int hashCode() { throw Host.lacks("java.util.Calendar.hashCode"); }

    public String toString() { throw Host.lacks("java.util.Calendar.toString"); }

    public Object clone() {
        Calendar copy = getInstance(zone);
        copy.values = values.clone();
        return copy;
    }
}
