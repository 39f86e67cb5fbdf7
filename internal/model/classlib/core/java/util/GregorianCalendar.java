package java.util;

public class GregorianCalendar extends Calendar {
    public GregorianCalendar() { this(TimeZone.getDefault()); }

    public GregorianCalendar(TimeZone zone) { super(zone); }

    public GregorianCalendar(int year, int month, int date) { this(year, month, date, 0, 0, 0); }

    public GregorianCalendar(int year, int month, int date, int hour, int minute, int second) {
        this();
        clear();
        set(year, month, date, hour, minute, second);
    }
}
