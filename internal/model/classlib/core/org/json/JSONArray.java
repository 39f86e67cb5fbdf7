package org.json;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

@SuppressWarnings("rawtypes")
public class JSONArray {
    private List<Object> values = new ArrayList<>();

    public JSONArray() {}

    public JSONArray(Collection source) {
        for (Object value : source == null ? new Object[0] : source.toArray()) {
            values.add(JSONObject.wrap(value));
        }
    }

    public JSONArray(Object array) throws JSONException {
        if (!array.getClass().isArray()) {
            throw new JSONException("Not a primitive array: " + array.getClass());
        }
        for (int i = 0; i < Array.getLength(array); i++) {
            values.add(JSONObject.wrap(Array.get(array, i)));
        }
    }

    public JSONArray(JSONTokener tokener) throws JSONException {
        Object value = tokener.nextValue();
        values = JSON.requireValue(value instanceof JSONArray ? (JSONArray) value : null, null, value, "JSONArray")
                .values;
    }

    public JSONArray(String json) throws JSONException { this(new JSONTokener(json)); }

    public int length() { return values.size(); }

    public JSONArray put(boolean value) { return put((Object) value); }

    public JSONArray put(double value) throws JSONException { return put((Object) JSON.checkDouble(value)); }

    public JSONArray put(int value) { return put((Object) value); }

    public JSONArray put(long value) { return put((Object) value); }

    public JSONArray put(Object value) {
        values.add(value);
        return this;
    }

    public JSONArray put(int index, boolean value) throws JSONException { return put(index, (Object) value); }

    public JSONArray put(int index, double value) throws JSONException { return put(index, (Object) value); }

    public JSONArray put(int index, int value) throws JSONException { return put(index, (Object) value); }

    public JSONArray put(int index, long value) throws JSONException { return put(index, (Object) value); }

    public JSONArray put(int index, Object value) throws JSONException {
        JSON.checkValue(value);
        while (values.size() <= index) {
            values.add(null);
        }
        values.set(index, value);
        return this;
    }

    public Object remove(int index) { return index < 0 || index >= length() ? null : values.remove(index); }

    public Object opt(int index) { return index < 0 || index >= length() ? null : values.get(index); }

    public Object get(int index) throws JSONException {
        if (index < 0 || index >= length()) {
            throw new JSONException("Index " + index + " out of range [0.." + length() + ")");
        } else if (opt(index) == null) {
            throw new JSONException("Value at " + index + " is null.");
        }
        return opt(index);
    }

    public boolean getBoolean(int index) throws JSONException {
        return JSON.requireValue(JSON.toBoolean(get(index)), index, opt(index), "boolean");
    }

    public boolean optBoolean(int index) { return optBoolean(index, false); }

    public boolean optBoolean(int index, boolean fallback) {
        return JSON.getOrDefault(JSON.toBoolean(opt(index)), fallback);
    }

    public double getDouble(int index) throws JSONException {
        return JSON.requireValue(JSON.toDouble(get(index)), index, opt(index), "double");
    }

    public double optDouble(int index) { return optDouble(index, Double.NaN); }

    public double optDouble(int index, double fallback) {
        return JSON.getOrDefault(JSON.toDouble(opt(index)), fallback);
    }

    public int getInt(int index) throws JSONException {
        return JSON.requireValue(JSON.toInteger(get(index)), index, opt(index), "int");
    }

    public int optInt(int index) { return optInt(index, 0); }

    public int optInt(int index, int fallback) { return JSON.getOrDefault(JSON.toInteger(opt(index)), fallback); }

    public long getLong(int index) throws JSONException {
        return JSON.requireValue(JSON.toLong(get(index)), index, opt(index), "long");
    }

    public long optLong(int index) { return optLong(index, 0); }

    public long optLong(int index, long fallback) { return JSON.getOrDefault(JSON.toLong(opt(index)), fallback); }

    public String getString(int index) throws JSONException {
        return JSON.requireValue(JSON.toString(get(index)), index, opt(index), "String");
    }

    public String optString(int index) { return optString(index, ""); }

    public String optString(int index, String fallback) {
        return JSON.getOrDefault(JSON.toString(opt(index)), fallback);
    }

    public JSONArray getJSONArray(int index) throws JSONException {
        return JSON.requireValue(optJSONArray(index), index, get(index), "JSONArray");
    }

    public JSONArray optJSONArray(int index) { return opt(index) instanceof JSONArray ? (JSONArray) opt(index) : null; }

    public JSONObject getJSONObject(int index) throws JSONException {
        return JSON.requireValue(optJSONObject(index), index, get(index), "JSONObject");
    }

    public JSONObject optJSONObject(int index) {
        return opt(index) instanceof JSONObject ? (JSONObject) opt(index) : null;
    }

    public boolean isNull(int index) { return JSONObject.NULL.equals(opt(index)); }

    public String toString() { return JSON.formatOrNull(this); }

    public String toString(int indentWidth) throws JSONException {
        return JSON.format(this, new String(new char[indentWidth]).replace('\0', ' '), "\n");
    }

    public String join(String separator) throws JSONException {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < length(); i++) {
            text.append(i > 0 ? separator : "").append(JSON.format(opt(i), null, ""));
        }
        return text.toString();
    }

    public boolean equals(Object other) {
        return other instanceof JSONArray && ((JSONArray) other).values.equals(values);
    }

    public int hashCode() { return values.hashCode(); }
}
