package app;

public class Cart {
    public static int total() {
        return Price.round(1999);
    }
}
