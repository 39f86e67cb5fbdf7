package app;

public class Cart {
    public static String describeItems() {
        Item.callCount = 0;
        return new Price(1, 10L).describe() + "; " + new Price(true).describe() + "; calls " + Item.callCount;
    }

    public static String describeCaptured() {
        return new Order().createItem(7, 1.5).describe();
    }
}
