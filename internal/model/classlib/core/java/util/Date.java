package java.util;

import java.io.Serializable;

public class Date implements Serializable, Cloneable, Comparable<Date> {
    private long millis;

    public Date() { this(System.currentTimeMillis()); }

    public Date(long millis) { this.millis = millis; }

    public long getTime() { return millis; }

    public void setTime(long millis) { this.millis = millis; }

    public boolean before(Date other) { return millis < other.millis; }

    public boolean after(Date other) { return millis > other.millis; }

    public int compareTo(Date other) { return Long.compare(millis, other.millis); }

    public boolean equals(Object other) { return other instanceof Date && millis == ((Date) other).millis; }

    public int hashCode() { return Long.valueOf(millis).hashCode(); }

    public Object clone() { return new Date(millis); }

    public native String toString();
}
