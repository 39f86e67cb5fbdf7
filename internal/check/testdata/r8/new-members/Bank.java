package shop;

public class Bank {
    public static String audit(int amount) {
        return "audit" + amount;
    }

    public static String credit(int amount) {
        return "credit" + amount;
    }

    public static String debit(int amount) {
        return "debit" + amount;
    }
}
