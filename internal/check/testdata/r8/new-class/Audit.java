package shop;

public class Audit {
    public static String record(int amount) {
        return "audit" + amount;
    }
}
