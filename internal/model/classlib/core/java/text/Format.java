package java.text;

import java.io.Serializable;

public abstract class Format implements Serializable, Cloneable {
    Format() {}

    abstract String formatObject(Object value);

    public final String format(Object value) { return formatObject(value); }
}
