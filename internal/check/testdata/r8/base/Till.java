package shop;

public class Till {
    public static String ring(String amount) {
        return Bank.credit(Tax.rate(amount));
    }
}
