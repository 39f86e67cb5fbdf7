package android.net;

import android.os.Parcel;
import android.os.Parcelable;
import android.text.TextUtils;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import patchproof.guest.Channel;

/** A URI reference. As on a device, it is not validated. */
public abstract class Uri implements Parcelable, Comparable<Uri> {
    public static final Uri EMPTY = parse("");
    public static final Creator<Uri> CREATOR = new Creator<Uri>() {
        @Override
        public Uri createFromParcel(Parcel source) { return parse(source.readString()); }

        @Override
        public Uri[] newArray(int size) { return new Uri[size]; }
    };

    private final String mText;
    /** The encoded components. Each is null if it is absent, and an opaque URI has no authority, path or query. */
    private final String mScheme, mSchemeSpecificPart, mFragment;
    private String mAuthority, mPath, mQuery;

    private Uri(String text) {
        mText = Objects.requireNonNull(text, "uriString");
        int colon = text.indexOf(':'), hash = text.indexOf('#', Math.max(colon, 0));
        mScheme = colon < 0 ? null : text.substring(0, colon);
        mFragment = hash < 0 ? null : text.substring(hash + 1);
        mSchemeSpecificPart = text.substring(colon + 1, hash < 0 ? text.length() : hash);
        String rest = mSchemeSpecificPart;
        int question = rest.indexOf('?');
        if (question >= 0) {
            mQuery = rest.substring(question + 1);
            rest = rest.substring(0, question);
        }
        if (rest.startsWith("//")) {
            int slash = rest.concat("/").indexOf('/', 2);
            mAuthority = rest.substring(2, slash);
            rest = rest.substring(slash);
        }
        mPath = isOpaque() ? null : rest;
    }

    public static Uri parse(String text) { return new Uri(text) {}; }

    public static Uri fromFile(File file) {
        return new Builder().scheme("file").authority("").path(file.getAbsolutePath()).build();
    }

    public static Uri withAppendedPath(Uri base, String encodedSegment) {
        return base.buildUpon().appendEncodedPath(encodedSegment).build();
    }

    public boolean isOpaque() { return mScheme != null && !mSchemeSpecificPart.startsWith("/"); }

    public boolean isHierarchical() { return !isOpaque(); }

    public boolean isRelative() { return mScheme == null; }

    public boolean isAbsolute() { return mScheme != null; }

    public String getScheme() { return mScheme; }

    public String getEncodedSchemeSpecificPart() { return mSchemeSpecificPart; }

    public String getSchemeSpecificPart() { return decode(mSchemeSpecificPart); }

    public String getEncodedAuthority() { return mAuthority; }

    public String getAuthority() { return decode(mAuthority); }

    public String getEncodedPath() { return mPath; }

    public String getPath() { return decode(mPath); }

    public String getEncodedQuery() { return mQuery; }

    public String getQuery() { return decode(mQuery); }

    public String getEncodedFragment() { return mFragment; }

    public String getFragment() { return decode(mFragment); }

    /** Returns the encoded host and port. */
    private String[] splitAuthority() {
        String address = mAuthority.substring(mAuthority.indexOf('@') + 1);
        int colon = address.indexOf(':');
        String port = colon < 0 ? "" : address.substring(colon + 1);
        if (address.indexOf('@') >= 0 || address.indexOf('\\') >= 0 || !TextUtils.isDigitsOnly(port)) {
            throw Channel.exitWithMissingApi("android.net.Uri with an authority that releases parse differently");
        }
        return new String[] {colon < 0 ? address : address.substring(0, colon), port};
    }

    public String getHost() { return mAuthority == null ? null : decode(splitAuthority()[0]); }

    public int getPort() {
        try {
            return mAuthority == null ? -1 : Integer.parseInt(splitAuthority()[1]);
        } catch (NumberFormatException absentOrTooLarge) {
            return -1;
        }
    }

    public List<String> getPathSegments() {
        List<String> segments = new ArrayList<String>();
        for (String segment : mPath == null ? new String[0] : mPath.split("/")) {
            if (!segment.isEmpty()) {
                segments.add(decode(segment));
            }
        }
        return Collections.unmodifiableList(segments);
    }

    public String getLastPathSegment() {
        List<String> segments = getPathSegments();
        return segments.isEmpty() ? null : segments.get(segments.size() - 1);
    }

    /** Returns the encoded name and value of each parameter. */
    private List<String[]> splitQuery() {
        if (isOpaque()) {
            throw new UnsupportedOperationException("This isn't a hierarchical URI.");
        }
        List<String[]> parameters = new ArrayList<String[]>();
        for (String parameter : mQuery == null ? new String[0] : mQuery.split("&", -1)) {
            parameters.add((parameter.indexOf('=') < 0 ? parameter.concat("=") : parameter).split("=", 2));
        }
        return parameters;
    }

    private List<String> findEncodedValues(String name) {
        List<String[]> parameters = splitQuery();
        String encodedName = encode(Objects.requireNonNull(name, "key"));
        List<String> values = new ArrayList<String>();
        for (String[] parameter : parameters) {
            if (parameter[0].equals(encodedName)) {
                values.add(parameter[1]);
            }
        }
        return values;
    }

    public String getQueryParameter(String name) {
        List<String> values = findEncodedValues(name);
        return values.isEmpty() ? null : decode(values.get(0).replace('+', ' '));
    }

    public List<String> getQueryParameters(String name) {
        List<String> values = findEncodedValues(name);
        for (int i = 0; i < values.size(); i++) {
            values.set(i, decode(values.get(i)));
        }
        return Collections.unmodifiableList(values);
    }

    public Set<String> getQueryParameterNames() {
        List<String[]> parameters = splitQuery();
        Set<String> names = new LinkedHashSet<String>();
        for (int i = 0; i < parameters.size() - (mQuery != null && mQuery.endsWith("&") ? 1 : 0); i++) {
            names.add(decode(parameters.get(i)[0]));
        }
        return Collections.unmodifiableSet(names);
    }

    public boolean getBooleanQueryParameter(String name, boolean fallback) {
        String value = getQueryParameter(name);
        return value == null ? fallback : !value.equalsIgnoreCase("false") && !value.equals("0");
    }

    public static String encode(String text) { return encode(text, null); }

    public static String encode(String text, String allowed) {
        if (text == null) {
            return null;
        }
        StringBuilder encoded = new StringBuilder();
        for (byte b : text.getBytes()) {
            boolean isAlphanumeric = b >= '0' && b <= '9' || (b | 0x20) >= 'a' && (b | 0x20) <= 'z';
            if (isAlphanumeric || "_-!.~'()*".indexOf(b) >= 0 || allowed != null && allowed.indexOf(b) >= 0) {
                encoded.append((char) b);
            } else {
                encoded.append('%').append(Integer.toHexString(0x100 | b & 0xff).substring(1).toUpperCase());
            }
        }
        return encoded.toString();
    }

    public static String decode(String text) {
        if (text == null || text.indexOf('%') < 0) {
            return text;
        }
        byte[] bytes = text.getBytes();
        ByteArrayOutputStream decoded = new ByteArrayOutputStream();
        for (int i = 0; i < bytes.length; i++) {
            int value = bytes[i] & 0xff;
            if (value == '%') {
                value = i + 2 >= bytes.length ? -1
                        : Character.digit((char) bytes[++i], 16) << 4 | Character.digit((char) bytes[++i], 16);
            }
            if (value < 0) { // the result differs between releases
                throw Channel.exitWithMissingApi("android.net.Uri.decode of an invalid escape");
            }
            decoded.write(value);
        }
        return new String(decoded.toByteArray());
    }

    public Builder buildUpon() {
        if (isOpaque()) {
            throw Channel.exitWithMissingApi("android.net.Uri.buildUpon for an opaque URI");
        }
        return new Builder().scheme(mScheme).encodedAuthority(mAuthority).encodedPath(mPath).encodedQuery(mQuery)
                .encodedFragment(mFragment);
    }

    @Override
    public int describeContents() { return 0; }

    @Override
    public void writeToParcel(Parcel destination, int flags) { destination.writeString(mText); }

    @Override
    public int compareTo(Uri other) { return mText.compareTo(other.mText); }

    @Override
    public boolean equals(Object other) { return other instanceof Uri && mText.equals(other.toString()); }

    @Override
    public int hashCode() { return mText.hashCode(); }

    @Override
    public String toString() { return mText; }

    public static final class Builder {
        private String mScheme, mAuthority, mPath, mQuery, mFragment;

        public Builder scheme(String scheme) {
            mScheme = scheme;
            return this;
        }

        public Builder encodedAuthority(String authority) {
            mAuthority = authority;
            return this;
        }

        public Builder encodedPath(String path) {
            mPath = path;
            return this;
        }

        public Builder encodedQuery(String query) {
            mQuery = query;
            return this;
        }

        public Builder encodedFragment(String fragment) {
            mFragment = fragment;
            return this;
        }

        public Builder authority(String authority) { return encodedAuthority(encode(authority)); }

        public Builder path(String path) { return encodedPath(encode(path, "/")); }

        public Builder query(String query) { return encodedQuery(encode(query)); }

        public Builder fragment(String fragment) { return encodedFragment(encode(fragment)); }

        public Builder clearQuery() { return encodedQuery(null); }

        public Builder appendPath(String segment) { return appendEncodedPath(encode(segment)); }

        public Builder appendEncodedPath(String segment) {
            return encodedPath((mPath == null ? "/" : mPath.endsWith("/") ? mPath : mPath + "/") + segment);
        }

        public Builder appendQueryParameter(String name, String value) {
            return encodedQuery((TextUtils.isEmpty(mQuery) ? "" : mQuery + "&") + encode(name) + "=" + encode(value));
        }

        public Uri build() { return parse(toString()); }

        @Override
        public String toString() {
            String path = mPath == null ? "" : mPath;
            boolean needsSlash =
                    !path.isEmpty() && !path.startsWith("/") && (mScheme != null || mAuthority != null);
            return (mScheme == null ? "" : mScheme + ":") + (mAuthority == null ? "" : "//" + mAuthority)
                    + (needsSlash ? "/" : "") + path + (TextUtils.isEmpty(mQuery) ? "" : "?" + mQuery)
                    + (TextUtils.isEmpty(mFragment) ? "" : "#" + mFragment);
        }
    }
}
