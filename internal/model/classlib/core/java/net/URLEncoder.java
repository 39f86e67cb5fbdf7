package java.net;

import java.io.UnsupportedEncodingException;

public class URLEncoder {
    private URLEncoder() {}

    public static String encode(String text, String charsetName) throws UnsupportedEncodingException {
        StringBuilder encoded = new StringBuilder();
        for (byte b : URLDecoder.encodeBytes(text, charsetName)) {
            if (b >= '0' && b <= '9' || (b | 0x20) >= 'a' && (b | 0x20) <= 'z' || ".-*_ ".indexOf(b) >= 0) {
                encoded.append(b == ' ' ? '+' : (char) b);
            } else {
                encoded.append(String.format("%%%02X", b));
            }
        }
        return encoded.toString();
    }
}
