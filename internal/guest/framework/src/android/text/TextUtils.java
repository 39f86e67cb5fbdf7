package android.text;

import java.util.Arrays;

public class TextUtils {
    private TextUtils() {}

    public static boolean isEmpty(CharSequence text) {
        return text == null || text.length() == 0;
    }

    public static boolean equals(CharSequence a, CharSequence b) {
        return a == null || b == null ? a == b : a.toString().equals(b.toString());
    }

    public static String join(CharSequence delimiter, Object[] tokens) {
        return join(delimiter, Arrays.asList(tokens));
    }

    public static String[] split(String text, String expression) {
        return text.isEmpty() ? new String[0] : text.split(expression, -1);
    }

    public static String join(CharSequence delimiter, Iterable<?> tokens) {
        StringBuilder joined = new StringBuilder();
        CharSequence separator = "";
        for (Object token : tokens) {
            joined.append(separator).append(token);
            separator = delimiter;
        }
        return joined.toString();
    }

    public static boolean isDigitsOnly(CharSequence text) {
        for (int i = 0; i < text.length(); i++) {
            if (!Character.isDigit(text.charAt(i))) {
                return false;
            }
        }
        return true;
    }

    public static int getTrimmedLength(CharSequence text) {
        return text.toString().trim().length();
    }
}
