package java.util;

import java.io.Serializable;
import patchproof.builtin.Host;

/** Only the locales that treat text and numbers as the root locale does. */
public final class Locale implements Cloneable, Serializable {
    public static final Locale ROOT = new Locale("", ""), ENGLISH = new Locale("en", ""), US = new Locale("en", "US"),
                               CHINA = new Locale("zh", "CN");
    private final String language, country;

    private Locale(CharSequence language, String country) {
        this.language = language.toString();
        this.country = country;
    }

    public static Locale getDefault() { return US; }

    public String getLanguage() { return language; }

    public String getCountry() { return country; }

    public String toString() { return country.isEmpty() ? language : language + "_" + country; }

    public boolean equals(Object other) { return this == other; }

    public int hashCode() { throw Host.lacks("java.util.Locale.hashCode"); }
}
