package app;

import java.util.ArrayList;

public class Prices extends ArrayList<String> {
    public static String describeAll() {
        Prices prices = new Prices();
        prices.add("a");
        prices.add("b");
        return prices.toString();
    }

    @Override
    public String toString() {
        return "old";
    }
}
