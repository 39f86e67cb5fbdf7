package shop;

public class Cart {
    public static int total(String amount) {
        return Tax.rate(amount) + 200;
    }
}
