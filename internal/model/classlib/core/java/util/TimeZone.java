package java.util;

import java.io.Serializable;
import patchproof.builtin.Host;

/** Only zones with a fixed offset. The device's is GMT. */
public abstract class TimeZone implements Serializable, Cloneable {
    private final String id;
    private final int offsetMillis;

    TimeZone(String id, int offsetMillis) {
        this.id = id;
        this.offsetMillis = offsetMillis;
    }

    public static TimeZone getDefault() { return getTimeZone("GMT"); }

    public static TimeZone getTimeZone(String id) {
        if (id.equals("UTC") || id.equals("GMT")) {
            return new TimeZone(id, 0) {};
        } else if (!id.matches("GMT[+-]([01]?\\d|2[0-3])(:[0-5]\\d)?")) {
            throw Host.lacks("the time zone " + id);
        }
        String[] parts = id.substring(4).concat(":0").split(":");
        int hours = Integer.parseInt(parts[0]), minutes = Integer.parseInt(parts[1]);
        return new TimeZone(String.format("%s%02d:%02d", id.substring(0, 4), hours, minutes),
                (id.charAt(3) == '-' ? -1 : 1) * (hours * 60 + minutes) * 60000) {};
    }

    public String getID() { return id; }

    public int getRawOffset() { return offsetMillis; }

    public int getOffset(long millis) { return offsetMillis; }

    public boolean useDaylightTime() { return false; }

    public boolean equals(Object other) { return other instanceof TimeZone && id.equals(((TimeZone) other).id); }

    public int hashCode() { throw Host.lacks("java.util.TimeZone.hashCode"); }

    public String toString() { throw Host.lacks("java.util.TimeZone.toString"); }
}
