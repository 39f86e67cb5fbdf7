package org.json;

import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import patchproof.builtin.Host;

@SuppressWarnings("rawtypes")
public class JSONObject {
    public static final Object NULL = new Object() {
        public boolean equals(Object other) { return other == this || other == null; }
        public int hashCode() { return 0; }
        public String toString() { return "null"; }
    };

    private Map<String, Object> members =
            Host.api() < 21 ? new HashMap<String, Object>() : new LinkedHashMap<String, Object>();

    public JSONObject() {}

    public JSONObject(Map source) {
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) source).entrySet()) {
            members.put(Objects.requireNonNull((String) entry.getKey(), "key == null"), wrap(entry.getValue()));
        }
    }

    public JSONObject(JSONTokener tokener) throws JSONException {
        Object value = tokener.nextValue();
        members = JSON.requireValue(value instanceof JSONObject ? (JSONObject) value : null, null, value, "JSONObject")
                .members;
    }

    public JSONObject(String json) throws JSONException { this(new JSONTokener(json)); }

    public int length() { return members.size(); }

    public boolean has(String name) { return members.containsKey(name); }

    public Iterator<String> keys() { return members.keySet().iterator(); }

    public JSONArray names() { return members.isEmpty() ? null : new JSONArray(members.keySet()); }

    public Object remove(String name) { return members.remove(name); }

    public JSONObject put(String name, boolean value) throws JSONException { return put(name, (Object) value); }

    public JSONObject put(String name, double value) throws JSONException { return put(name, (Object) value); }

    public JSONObject put(String name, int value) throws JSONException { return put(name, (Object) value); }

    public JSONObject put(String name, long value) throws JSONException { return put(name, (Object) value); }

    public JSONObject put(String name, Object value) throws JSONException {
        if (value == null) {
            members.remove(name);
        } else if (name == null) {
            throw new JSONException("Names must be non-null");
        } else {
            members.put(name, JSON.checkValue(value));
        }
        return this;
    }

    public JSONObject putOpt(String name, Object value) throws JSONException {
        return name == null || value == null ? this : put(name, value);
    }

    public Object opt(String name) { return members.get(name); }

    public Object get(String name) throws JSONException {
        if (opt(name) == null) {
            throw new JSONException("No value for " + name);
        }
        return opt(name);
    }

    public boolean getBoolean(String name) throws JSONException {
        return JSON.requireValue(JSON.toBoolean(get(name)), name, opt(name), "boolean");
    }

    public boolean optBoolean(String name) { return optBoolean(name, false); }

    public boolean optBoolean(String name, boolean fallback) {
        return JSON.getOrDefault(JSON.toBoolean(opt(name)), fallback);
    }

    public double getDouble(String name) throws JSONException {
        return JSON.requireValue(JSON.toDouble(get(name)), name, opt(name), "double");
    }

    public double optDouble(String name) { return optDouble(name, Double.NaN); }

    public double optDouble(String name, double fallback) {
        return JSON.getOrDefault(JSON.toDouble(opt(name)), fallback);
    }

    public int getInt(String name) throws JSONException {
        return JSON.requireValue(JSON.toInteger(get(name)), name, opt(name), "int");
    }

    public int optInt(String name) { return optInt(name, 0); }

    public int optInt(String name, int fallback) { return JSON.getOrDefault(JSON.toInteger(opt(name)), fallback); }

    public long getLong(String name) throws JSONException {
        return JSON.requireValue(JSON.toLong(get(name)), name, opt(name), "long");
    }

    public long optLong(String name) { return optLong(name, 0); }

    public long optLong(String name, long fallback) { return JSON.getOrDefault(JSON.toLong(opt(name)), fallback); }

    public String getString(String name) throws JSONException {
        return JSON.requireValue(JSON.toString(get(name)), name, opt(name), "String");
    }

    public String optString(String name) { return optString(name, ""); }

    public String optString(String name, String fallback) {
        return JSON.getOrDefault(JSON.toString(opt(name)), fallback);
    }

    public JSONArray getJSONArray(String name) throws JSONException {
        return JSON.requireValue(optJSONArray(name), name, get(name), "JSONArray");
    }

    public JSONArray optJSONArray(String name) { return opt(name) instanceof JSONArray ? (JSONArray) opt(name) : null; }

    public JSONObject getJSONObject(String name) throws JSONException {
        return JSON.requireValue(optJSONObject(name), name, get(name), "JSONObject");
    }

    public JSONObject optJSONObject(String name) {
        return opt(name) instanceof JSONObject ? (JSONObject) opt(name) : null;
    }

    public boolean isNull(String name) { return JSONObject.NULL.equals(opt(name)); }

    public String toString() { return JSON.formatOrNull(this); }

    public String toString(int indentWidth) throws JSONException {
        return JSON.format(this, new String(new char[indentWidth]).replace('\0', ' '), "\n");
    }

    public static String numberToString(Number number) throws JSONException {
        if (number == null) {
            throw new JSONException("Number must be non-null");
        }
        double value = JSON.checkDouble(number.doubleValue());
        return number.equals(-0.0) ? "-0" : value == number.longValue() ? Long.toString(number.longValue())
                : number.toString();
    }

    public static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : JSON.getOrDefault(text, "").toCharArray()) {
            int escape = "\"\\/\t\b\n\r\f".indexOf(c);
            if (escape >= 0) {
                quoted.append('\\').append("\"\\/tbnrf".charAt(escape));
            } else if (c < ' ') {
                quoted.append(String.format("\\u%04x", (int) c));
            } else {
                quoted.append(c);
            }
        }
        return quoted.append('"').toString();
    }

    public static Object wrap(Object value) {
        if (value == null || value == NULL || value instanceof JSONArray || value instanceof JSONObject) {
            return JSON.getOrDefault(value, NULL);
        }
        try {
            if (value instanceof Collection || value.getClass().isArray()) {
                return value instanceof Collection ? new JSONArray((Collection) value) : new JSONArray(value);
            } else if (value instanceof Map) {
                return new JSONObject((Map) value);
            }
        } catch (JSONException | RuntimeException e) {
            return null;
        }
        String typeName = value.getClass().getName();
        boolean isBox = typeName.startsWith("java.lang.")
                && (value instanceof Number || value instanceof Boolean || value instanceof Character);
        return isBox ? value : typeName.startsWith("java.") ? value.toString() : null;
    }
}
