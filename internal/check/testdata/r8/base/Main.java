package shop;

public class Main {
    public static void main(String[] args) {
        String amount = "1" + args.length;
        System.out.println(Cart.total(amount) + " " + Till.ring(amount) + " " + Bank.debit(3));
        for (Gateway gateway : java.util.ServiceLoader.load(Gateway.class)) {
            System.out.println(gateway.name() + gateway.url());
        }
    }
}
