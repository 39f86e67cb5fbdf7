package org.json;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** The conversions and the formatting that JSONObject and JSONArray share. */
class JSON {
    static double checkDouble(double value) throws JSONException {
        if (Double.isInfinite(value) || Double.isNaN(value)) {
            throw new JSONException("Forbidden numeric value: " + value);
        }
        return value;
    }

    static Object checkValue(Object value) throws JSONException {
        if (value instanceof Number) {
            checkDouble(((Number) value).doubleValue());
        }
        return value;
    }

    static <T> T getOrDefault(T value, T fallback) { return value != null ? value : fallback; }

    static <T> T requireValue(T converted, Object key, Object original, String typeName) throws JSONException {
        if (converted == null) {
            throw new JSONException("Value " + original + (key == null ? "" : " at " + key) + " of type "
                    + original.getClass().getName() + " cannot be converted to " + typeName);
        }
        return converted;
    }

    static Boolean toBoolean(Object value) {
        String text = value instanceof Boolean || value instanceof String ? value.toString() : "";
        return text.equalsIgnoreCase("true") ? Boolean.TRUE : text.equalsIgnoreCase("false") ? Boolean.FALSE : null;
    }

    private static Number toNumber(Object value) {
        try {
            return value instanceof String ? Double.valueOf((String) value)
                    : value instanceof Number ? (Number) value : null;
        } catch (NumberFormatException e) {
            return null;
        }
    }

    static Double toDouble(Object value) { return toNumber(value) == null ? null : toNumber(value).doubleValue(); }

    static Integer toInteger(Object value) { return toNumber(value) == null ? null : toNumber(value).intValue(); }

    static Long toLong(Object value) { return toNumber(value) == null ? null : toNumber(value).longValue(); }

    static String toString(Object value) { return value == null ? null : value.toString(); }

    static String formatOrNull(Object value) {
        try {
            return format(value, null, "");
        } catch (JSONException e) {
            return null;
        }
    }

    /** indent is null for the compact form. newline is the line break before the closing bracket of value. */
    static String format(Object value, String indent, String newline) throws JSONException {
        if (!(value instanceof JSONObject || value instanceof JSONArray)) {
            return value == null || value == JSONObject.NULL || value instanceof Boolean ? String.valueOf(value)
                    : value instanceof Number ? JSONObject.numberToString((Number) value)
                    : JSONObject.quote(value.toString());
        }
        String innerNewline = indent == null ? "" : newline + indent;
        List<String> items = new ArrayList<>();
        if (value instanceof JSONArray) {
            for (int i = 0; i < ((JSONArray) value).length(); i++) {
                items.add(format(((JSONArray) value).opt(i), indent, innerNewline));
            }
        } else {
            for (Iterator<String> names = ((JSONObject) value).keys(); names.hasNext();) {
                String name = names.next();
                items.add(JSONObject.quote(name) + (indent == null ? ":" : ": ")
                        + format(((JSONObject) value).opt(name), indent, innerNewline));
            }
        }
        StringBuilder text = new StringBuilder(value instanceof JSONArray ? "[" : "{");
        for (int i = 0; i < items.size(); i++) {
            text.append(i > 0 ? "," : "").append(innerNewline).append(items.get(i));
        }
        return text.append(items.isEmpty() ? "" : newline).append(value instanceof JSONArray ? ']' : '}').toString();
    }
}
