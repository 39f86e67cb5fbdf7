package shop;

public class Card extends Gateway {
    public String name() {
        return "card";
    }

    public String url() {
        return "https://card.example";
    }
}
