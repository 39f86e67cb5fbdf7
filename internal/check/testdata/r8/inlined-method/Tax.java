package shop;

class Tax {
    static int rate(String amount) {
        return Integer.parseInt(amount) * 7;
    }
}
