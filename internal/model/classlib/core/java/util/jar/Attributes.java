package java.util.jar;

import java.util.LinkedHashMap;

public class Attributes extends LinkedHashMap<Object, Object> {
    public static class Name {
        private final String name;

        public Name(String name) { this.name = name.toString(); }

        public boolean equals(Object other) {
            return other instanceof Name && name.equalsIgnoreCase(((Name) other).name);
        }

        public int hashCode() { return name.toLowerCase().hashCode(); }

        public String toString() { return name; }
    }

    public String getValue(Name name) { return (String) get(name); }

    public String getValue(String name) { return getValue(new Name(name)); }

    public String putValue(String name, String value) { return (String) put(new Name(name), value); }
}
