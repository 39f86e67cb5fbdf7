package java.net;

import java.io.ByteArrayOutputStream;
import java.io.UnsupportedEncodingException;
import patchproof.builtin.Host;

public class URLDecoder {
    static byte[] encodeBytes(String text, String charsetName) throws UnsupportedEncodingException {
        if (!charsetName.replace("-", "").equalsIgnoreCase("UTF8")) {
            throw Host.lacks("URL encoding in " + charsetName);
        }
        return text.getBytes();
    }

    public static String decode(String text, String charsetName) throws UnsupportedEncodingException {
        byte[] bytes = encodeBytes(text.replace('+', ' '), charsetName);
        ByteArrayOutputStream decoded = new ByteArrayOutputStream();
        for (int i = 0; i < bytes.length; i++) {
            int value = bytes[i] != '%' ? bytes[i] & 0xff : i + 2 >= bytes.length ? -1
                    : Character.digit((char) bytes[++i], 16) << 4 | Character.digit((char) bytes[++i], 16);
            if (value < 0) {
                throw new IllegalArgumentException("Invalid % sequence: " + text);
            }
            decoded.write(value);
        }
        return new String(decoded.toByteArray());
    }
}
